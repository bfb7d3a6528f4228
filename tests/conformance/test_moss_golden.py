import json

import numpy as np
import pytest

from support import tiny_moss_codec
from support.golden import each_case, published
from voicebooth.blocks.sampling import Sampler
from voicebooth.core.speech import Chunk, FixedFeed, Line, Voice
from voicebooth.models.moss.model import load
from voicebooth.models.moss.prompt import Ids
from voicebooth.models.moss.spec import SPECS

SPEC = {spec.id: spec for spec in SPECS}
MODEL_IDS = {"moss-ttsd": "moss-ttsd", "moss-local": "moss-local-v1.0", "moss-local-v15": "moss-local-v1.5"}
FIELDS = ("mode", "tokens", "instruction", "quality", "sound_event", "ambient_sound")


@pytest.fixture(scope="module")
def codecs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("codecs")
    return {
        version: tiny_moss_codec.build(folder / str(version), version, window_scale=0.1) for version in (1, 2)
    }


def line_of(case):
    request = case.meta["request"]
    voices = [None] * request.get("speaker_count", len(request["references"]))
    for index, reference in enumerate(request["references"], 1):
        voices[reference.get("speaker", index) - 1] = Voice(
            case.arrays[reference["codes"]], reference["text"]
        )
    return Line(0, request["text"], tuple(voices), request["language"], raw=True)


def record(monkeypatch, owner, name):
    """The arguments and result of every call."""
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args: calls.append((args, original(*args))) or calls[-1][1])
    return calls


@each_case("moss-ttsd", "moss-delay", "moss-local", "moss-local-v15")
def test_equals_the_publishers_model(case, codecs, monkeypatch):
    request, arrays = case.meta["request"], case.arrays
    spec = SPEC[MODEL_IDS.get(case.folder.name) or f"moss-v{request['variant']}"]
    model = load(spec, case.checkpoint, codecs[spec.channels], "float32")
    params = spec.parse_params(request["params"] | {key: request[key] for key in FIELDS if key in request})
    if "prefix" in request:
        monkeypatch.setattr(model, "prefix_codes", lambda voices: arrays[request["prefix"]])
    begun, steps = (record(monkeypatch, type(model.network), name) for name in ("begin", "step"))
    draws = record(monkeypatch, Sampler, "draw")

    chunks = [event for event in model.speak(FixedFeed([line_of(case)]), params) if isinstance(event, Chunk)]

    (_, prompt, *_), take = begun[0]
    np.testing.assert_array_equal(prompt.rows, arrays["prompt_ids"])
    text_logits, logits = first_logits(model, steps[0][0][1], [args[1] for args, _ in draws])
    np.testing.assert_allclose(text_logits, arrays["first_text_logits"], rtol=0, atol=5e-4)
    np.testing.assert_allclose(
        logits[: len(arrays["first_logits"])], arrays["first_logits"], rtol=0, atol=5e-4
    )
    # We stop with the last whole frame, before a delay model's END and im_end; Local 1.5's stop is a row here.
    rows = np.array(take.rows)[: len(arrays["rows"])]
    np.testing.assert_array_equal(rows, arrays["rows"][: len(rows), : rows.shape[1]])
    trim, ending = case.meta["trim_frames"], chunks[-1].ending
    np.testing.assert_array_equal(ending.codes, arrays["codes"][trim:])
    delays = np.sum(arrays["rows"][:, 0] == model.network.ids.audio_assistant_delay_slot)
    cut_short = case.meta["stopped_by"] == "max_new_tokens" and delays < spec.codebooks
    assert ending.reason == ("limit" if cut_short else "stop")
    whole = model.codec.decode(arrays["codes"])[trim * model.codec.hop :]
    np.testing.assert_allclose(np.concatenate([chunk.samples for chunk in chunks]), whole, rtol=0, atol=2e-5)


def first_logits(model, hidden, drawn_from):
    if model.spec.architecture == "delay":
        audio = next(logits for logits in drawn_from if logits.ndim == 3)
        return model.network.text_head(hidden)[0], audio[0]
    return drawn_from[0][0], [logits[0] for logits in drawn_from[1:33] if logits.shape[1] == 1024]


def test_the_default_ids_are_those_of_recorded_prompts():
    recorded = json.loads((published("OpenMOSS-Team/MOSS-TTSD-v1.0") / "recorded-prompts.json").read_text())
    column, ids = (
        recorded["s1_cloned_12_frames_s2_none_prefix_12_frames"]["text_column"],
        Ids.read({"model_type": "moss_tts_delay"}),
    )
    assert [text_id for text_id in column if text_id >= ids.pad] == [
        *(ids.im_start, ids.audio_start, *[ids.audio_user_slot] * 27, ids.audio_end, ids.im_end),
        *(ids.im_start, ids.audio_start, *[ids.audio_assistant_gen_slot] * 12),
    ]
    local = Ids.read({"model_type": "moss_tts_local"})
    assert (local.audio_start, local.audio_end, local.audio_assistant_gen_slot) == (151669, 151670, 151656)
