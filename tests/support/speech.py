"""Real speech from Piper and real listening by Whisper, each loaded once."""

from functools import cache
from pathlib import Path

import av
import numpy as np
from huggingface_hub import snapshot_download

from voicebooth.core.speech import Audio, Chunk, FixedFeed, Line
from voicebooth.models.piper import model as piper
from voicebooth.models.piper.spec import DEFAULT_VOICE, PIPER, PiperParams
from voicebooth.models.whisper import model as whisper
from voicebooth.models.whisper.spec import source_for


@cache
def download(source):
    return Path(
        snapshot_download(source.repo, revision=source.revision, allow_patterns=list(source.patterns))
    )


def piper_folder(voice=DEFAULT_VOICE):
    return download(PIPER.checkpoint_for(PiperParams(voice=voice)))


def whisper_folder(name="base"):
    return download(source_for(name))


@cache
def piper_model(voice=DEFAULT_VOICE):
    return piper.load(PIPER, piper_folder(voice), None, "float32")


@cache
def whisper_model(name="base"):
    return whisper.load(whisper_folder(name), "float32")


@cache
def piper_speech(text, voice=DEFAULT_VOICE):
    """The same sound on every run. It is shared between tests, so it cannot be changed in place."""
    model = piper_model(voice)
    events = model.speak(FixedFeed([Line(0, text)]), PiperParams(voice=voice))
    samples = np.concatenate([event.samples for event in events if isinstance(event, Chunk)])
    samples.flags.writeable = False
    return Audio(samples, model.rate)


def read_back(audio_or_path, language="en"):
    """What Whisper base hears in an `Audio` or in a sound file of any format."""
    audio = audio_or_path if isinstance(audio_or_path, Audio) else read_file(audio_or_path)
    return whisper_model().transcribe(audio, language).text


def read_file(path):
    """Decoded apart from the product's own reader, with every channel kept."""
    with av.open(str(path)) as container:
        to_float = av.AudioResampler("fltp")
        frames = [part for frame in container.decode(audio=0) for part in to_float.resample(frame)]
    return Audio(np.concatenate([frame.to_ndarray() for frame in frames], axis=1).T, frames[0].sample_rate)
