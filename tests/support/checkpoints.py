"""Tiny checkpoints for the tests that run the whole product, and real Piper and Whisper beside them."""

from . import speech, tiny_higgs, tiny_moss, tiny_moss_codec, tiny_omnivoice

SECOND_VOICE = "en_US-john-medium"


def build_all(folder):
    """By model id. The Higgs one never stops by itself, so a test can watch it work."""
    speech.piper_folder()
    speech.piper_folder(SECOND_VOICE)
    speech.whisper_folder()
    tiny_higgs.build(folder / "higgs", endless=True)
    tiny_omnivoice.build(folder / "omnivoice")
    tiny_moss.build(folder / "moss-ttsd", "moss-ttsd")
    tiny_moss_codec.build(folder / "moss-ttsd" / "audio_tokenizer", tiny_moss.codec_version("moss-ttsd"))
    return {model: folder / model for model in ("higgs", "omnivoice", "moss-ttsd")}
