"""Part a text into its words and the controls among them: pauses and the models' tags."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from ..errors import Refused
from ..spec import ModelSpec, Tag
from .directions import is_direction, tags_for
from .pauses import PAUSE, pause_seconds

ANGLE_TAG = r"<\|[^<>\n]{0,80}?\|>"
PRONUNCIATION = r"\[(?=[A-Z ]{0,12}[012])[A-Z]{1,2}[012]?(?: [A-Z]{1,2}[012]?){0,40}\]"
SPEAKER_TAG = re.compile(r"\[S\d{1,3}\]", re.IGNORECASE)
CONTROL = re.compile(
    rf"(?P<pause>{PAUSE.pattern})|(?P<angle>{ANGLE_TAG}|<\|\w{{1,20}}:\w{{1,30}}\|?>?|<\w{{1,20}}:\w{{1,30}}\|?>)"
    r"|\[[^\[\]]{1,40}\]",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Pause:
    seconds: float


Part = str | Pause | Tag


class Controls:
    """Knows one model's tags, and notes in `notices` what it had to leave out."""

    def __init__(self, spec: ModelSpec, known_tags: Iterable[str], notices: list[str]) -> None:
        self._spec = spec
        self._own = {_key(tag.text): tag for tag in spec.tags}
        self._known = {_key(text): text for text in (*sorted(known_tags), *(t.text for t in spec.tags))}
        self._notices = notices

    def parts(self, text: str) -> Iterator[Part]:
        position = 0
        for match in CONTROL.finditer(text):
            if (controls := self._read(match)) is not None:
                yield text[position : match.start()]
                yield from controls or [" "]
                position = match.end()
        yield text[position:]

    def act(self, direction: str) -> list[Tag]:
        tags = tags_for(direction, self._spec.tags)
        if not tags:
            self._notices.append(
                f"{self._spec.name} cannot act the direction '{direction}', so it is left out."
            )
        return tags

    def _read(self, match: re.Match[str]) -> list[Part] | None:
        """None where the match is ordinary text."""
        written, key = match[0], _key(match[0])
        if match["pause"]:
            return [Pause(pause_seconds(written, self._notices))]
        if key in self._own:
            return [self._own[key]]
        if key in self._known or SPEAKER_TAG.fullmatch(written):
            self._notices.append(f"{self._spec.name} has no tag {written}, so it is left out.")
            return []
        if written.startswith("<|"):
            raise Refused(f"No model has the tag {written}. {self._suggest(written)}")
        if written.startswith("[") and is_direction(written):
            return [*self.act(written[1:-1])]
        return None

    def _suggest(self, written: str) -> str:
        nearest = process.extractOne(_key(written), list(self._known), scorer=fuzz.ratio)
        return f"Remove it, or use the nearest: {self._known[nearest[0]]}." if nearest else "Remove it."


def governs(tag: Tag) -> str:
    """What a leading tag sets. Of two that set the same thing, such as the speed, the later one holds."""
    parts = re.fullmatch(r"<\|(\w+):(?:([a-z]+)_)?\w+\|>", tag.text)
    return (parts[2] or parts[1]) if parts else tag.group


def _key(tag: str) -> str:
    """Forgives case, spaces and a missing bar."""
    return re.sub(r"[\s|>]", "", tag).casefold()
