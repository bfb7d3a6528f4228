"""The settings of each MOSS variant, under the publisher's names and with its defaults."""

from typing import Annotated, Any, Literal

from pydantic import Field

from ...core.spec import Params, slider

Mode = Literal["generation", "voice_clone", "continuation", "voice_clone_and_continuation"]


def _about(title: str, description: str, span: tuple[float, float, float] | None = None) -> Any:
    return Field(title=title, description=description, json_schema_extra=slider(*span) if span else None)


Temperature = Annotated[float, Field(ge=0)]
TopP = Annotated[float, Field(gt=0, le=1)]
TopK = Annotated[int, Field(ge=0)]
Count = Annotated[int, Field(ge=1)]
Hint = Annotated[str | None, Field(max_length=500)]

AudioTemperature = Annotated[
    Temperature,
    _about("Variety", "Higher is livelier but less steady. 0 always takes the likeliest.", (0, 3, 0.05)),
]
AudioTopP = Annotated[
    TopP, _about("Top-p", "Choose among the likeliest sounds that add up to this share.", (0.1, 1, 0.01))
]
AudioTopK = Annotated[TopK, _about("Top-k", "Choose among this many sounds. 0 allows all.", (0, 200, 1))]
Penalty = Annotated[
    float,
    Field(gt=0),
    _about("Repetition penalty", "Above 1 discourages sounds already made.", (0.8, 2, 0.05)),
]
TextTemperature = Annotated[
    Temperature, _about("Variety of the ending", "How freely the model decides when to stop.", (0, 3, 0.05))
]
TextTopP = Annotated[TopP, _about("Top-p of the ending", "Top-p for the decision to stop.", (0.1, 1, 0.01))]
TextTopK = Annotated[TopK, _about("Top-k of the ending", "Top-k for the decision to stop.", (0, 200, 1))]
UNTRAINED = "A hint in the prompt. The publisher documents no values for this model."


class MossParams(Params):
    mode: Annotated[
        Literal["auto", Mode],
        _about(
            "How the voice is used",
            "voice_clone imitates the reference; continuation carries on from it and needs its transcript; "
            "generation invents a voice. auto picks what the publisher advises.",
        ),
    ] = "auto"
    audio_temperature: AudioTemperature = 1.7
    audio_top_p: AudioTopP = 0.8
    audio_top_k: AudioTopK = 25
    audio_repetition_penalty: Penalty = 1.0
    text_temperature: TextTemperature = 1.5
    text_top_p: TextTopP = 1.0
    text_top_k: TextTopK = 50
    max_new_tokens: Annotated[
        Count | None,
        _about("Length limit", "The most steps for a passage, 12.5 a second. Unset, it follows the text."),
    ] = None
    first_chunk_frames: Annotated[
        Count, _about("First chunk", "Frames of 80 ms to make before the first sound is sent.", (1, 50, 1))
    ] = 4
    chunk_frames: Annotated[
        Count,
        _about(
            "Later chunks", "Later pieces of sound grow to this many frames. Larger is faster.", (1, 100, 1)
        ),
    ] = 25
    instruction: Annotated[Hint, _about("Instruction", UNTRAINED)] = None
    quality: Annotated[Hint, _about("Quality", UNTRAINED)] = None
    sound_event: Annotated[Hint, _about("Sound event", UNTRAINED)] = None
    ambient_sound: Annotated[Hint, _about("Ambient sound", UNTRAINED)] = None

    def template_fields(self) -> dict[str, str | int | None]:
        """By their labels, in the order of the prompt."""
        return {
            "Instruction": self.instruction,
            "Tokens": self.tokens if isinstance(self, SpeechParams) else None,
            "Quality": self.quality,
            "Sound Event": self.sound_event,
            "Ambient Sound": self.ambient_sound,
        }


class DialogueParams(MossParams):
    audio_temperature: AudioTemperature = 1.1
    audio_top_p: AudioTopP = 0.9
    audio_top_k: AudioTopK = 50
    audio_repetition_penalty: Penalty = 1.1
    text_temperature: TextTemperature = 1.1
    text_top_p: TextTopP = 0.9


class SpeechParams(MossParams):
    tokens: Annotated[
        Count | None, _about("Wanted length", "In frames, 12.5 a second. The model takes it as a hint.")
    ] = None


class LocalV15Params(SpeechParams):
    text_temperature: TextTemperature = 1.0
    do_sample: Annotated[bool, _about("Vary each take", "Off always takes the likeliest sound.")] = True


class LocalV10Params(SpeechParams):
    audio_temperature: AudioTemperature = 1.0
    audio_top_p: AudioTopP = 0.95
    audio_top_k: AudioTopK = 50
    audio_repetition_penalty: Penalty = 1.1
    n_vq_for_inference: Annotated[
        Count, Field(le=32), _about("Codebooks", "Fewer is faster and sounds coarser.", (4, 32, 4))
    ] = 32
