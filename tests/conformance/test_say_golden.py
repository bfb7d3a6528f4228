"""The golden cases once more, through the whole of `voicebooth say --raw`."""

import numpy as np
import pytest
import soundfile

from support.command import succeed
from support.golden import each_case

MODEL_IDS = {"moss-local": "moss-local-v1.0", "moss-local-v15": "moss-local-v1.5"}
FIELDS = (
    "mode",
    "tokens",
    "instruction",
    "quality",
    "sound_event",
    "ambient_sound",
    "instruct",
    "speed",
    "duration",
)


def reference_options(case, folder):
    by_speaker = {it.get("speaker", at): it for at, it in enumerate(case.meta["request"]["references"], 1)}
    for number in range(1, 1 + case.meta["request"].get("speaker_count", len(by_speaker)) * bool(by_speaker)):
        if not (reference := by_speaker.get(number)):
            yield from ("--ref-codes=-", "--ref-text=")
            continue
        wave = case.arrays.get(reference.get("wave", f"{reference['codes']}_wave"))
        if wave is None:
            np.save(file := folder / f"{number}.npy", case.arrays[reference["codes"]])
        else:
            soundfile.write(
                file := folder / f"{number}.wav", wave, reference.get("wave_rate", 24_000), "FLOAT"
            )
        yield f"--ref-codes={file}" if wave is None else f"--ref-audio={file}"
        yield f"--ref-text={reference.get('raw_text', reference['text']) or ''}"


def skip_what_no_option_can_give(case):
    request = case.meta["request"]
    joined = [case.arrays[reference["codes"]] for reference in request["references"]]
    if "uniform" in case.arrays:
        pytest.skip("needs the publisher's own random draws")
    if "prefix" in request and not (
        joined and np.array_equal(np.concatenate(joined), case.arrays[request["prefix"]])
    ):
        pytest.skip("needs a prefix that is not its references")


@each_case("higgs", "omnivoice", "moss-ttsd", "moss-delay", "moss-local", "moss-local-v15")
def test_the_command_gives_the_publishers_codes(case, tmp_path):
    skip_what_no_option_can_give(case)
    request, name = case.meta["request"], case.folder.name
    model = f"moss-v{request['variant']}" if name == "moss-delay" else MODEL_IDS.get(name, name)
    params = request["params"] | {key: request[key] for key in FIELDS if request.get(key) is not None}
    options = [f"--set={key}={value}" for key, value in params.items()]
    options += [f"--language={request['language']}"] if request["language"] else []
    if name.startswith("moss"):
        codec = "moss-codec-v2" if name == "moss-local-v15" else "moss-codec"
        options += ["--codec", case.folder.with_name(codec) / "checkpoint"]
    succeed(
        *("say", "--raw", "--model", model, "--checkpoint", case.checkpoint, "--precision", "float32"),
        *(f"--text={request['text']}", *options, *reference_options(case, tmp_path)),
        *("--save-codes", tmp_path / "codes.npy", "--out", tmp_path / "speech.wav"),
    )
    expected = case.arrays["codes"][case.meta.get("trim_frames", 0) :]
    np.testing.assert_array_equal(np.load(tmp_path / "codes.npy"), expected)
    if "wave_out" in case.arrays:
        wave = soundfile.read(tmp_path / "speech.wav")[0]
        np.testing.assert_allclose(wave, case.arrays["wave_out"], atol=2e-4, rtol=0)
