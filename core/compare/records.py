"""What is asked of a comparison, and its stored shapes. schema.sql explains the columns."""

from typing import Any, Literal

from pydantic import Field, field_validator

from ..jobs.records import Record
from ..jobs.request import Form, ModelChoice, Name
from ..spec import Precision

FEWEST_CONTENDERS, MOST_CONTENDERS = 2, 4
MOST_TEXTS = 20
TEXT_CHARACTERS = 1000

Side = Literal["a", "b"]
Choice = Literal["a", "b", "tie", "both_bad"]


class ComparisonRequest(Form):
    texts: list[str] = Field(description=f"1 to {MOST_TEXTS}, each of up to {TEXT_CHARACTERS:,} characters")
    contenders: list[ModelChoice] = Field(description=f"{FEWEST_CONTENDERS} to {MOST_CONTENDERS}")
    voice: Name | list[Name] | None = Field(
        default=None,
        description="A saved voice's name or id, for the contenders that clone. "
        "A ready-made voice belongs in its contender's `params`.",
    )
    language: Name | None = None
    blind: bool = False

    @property
    def voices(self) -> list[str]:
        return [name for name in ([self.voice] if isinstance(self.voice, str) else self.voice or []) if name]

    @field_validator("texts")
    @classmethod
    def _within_limits(cls, texts: list[str]) -> list[str]:
        if not any(map(str.strip, texts)):
            raise ValueError("There is no text. Give a sentence for the contenders to say")
        if len(texts) > MOST_TEXTS:
            raise ValueError(f"There are {len(texts):,} texts and the limit is {MOST_TEXTS}. Give fewer")
        for number, text in enumerate(texts, 1):
            if not text.strip():
                raise ValueError(f"Text {number} is empty. Fill it in, or remove it")
            if len(text) > TEXT_CHARACTERS:
                raise ValueError(
                    f"Text {number} has {len(text):,} characters and the limit is {TEXT_CHARACTERS:,}. "
                    "Split it into several"
                )
        return [text.strip() for text in texts]

    @field_validator("contenders")
    @classmethod
    def _enough(cls, contenders: list[ModelChoice]) -> list[ModelChoice]:
        if not FEWEST_CONTENDERS <= len(contenders) <= MOST_CONTENDERS:
            raise ValueError(f"Give {FEWEST_CONTENDERS} to {MOST_CONTENDERS}, not {len(contenders)}")
        return contenders


class Contender(Record):
    name: str  # the model and its settings, by which votes add up across comparisons
    model: str
    params: dict[str, Any]  # those that differ from the defaults
    precision: Precision | None = None
    download_bytes: int = 0
    notices: tuple[str, ...] = ()
    error: str | None = None  # why it could not be queued
    jobs: tuple[str, ...] = ()  # one for each text


class Comparison(Record):
    id: str
    owner: str
    blind: bool
    texts: tuple[str, ...]
    languages: tuple[str | None, ...]
    contenders: tuple[Contender, ...]
    created: float


class Pair(Record):
    id: str
    comparison: str
    listener: str
    text: int
    a: int
    b: int
    heard_a: bool
    heard_b: bool
    choice: Choice | None
    voted: float | None
