"""The ways in which a script names who speaks, and which of those names are people."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import regex

from .directions import is_direction
from .pauses import PAUSE

_CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?(?: ?[AaPp][Mm]\b)?"
_DATE = r"\d{1,4}[./-]\d\d?[./-]\d{1,4},? "
TIME = rf"[\[(]?(?:{_DATE})?{_CLOCK}(?: ?(?:-->|[-–]) ?{_CLOCK})?[\])]?"
_BEFORE = rf"(?:(?P<extra>\d{{1,4}})[.)] )?(?:(?P<extra>{TIME})(?: [-–|])?\s?)?"
_NAME = r"(?P<name>\p{L}[\w.'’·・&#-]{0,24}(?: [\w.'’&#-]{1,24}){0,4}?)"
_AFTER = (
    rf"(?:\s?(?P<extra>{TIME})|\s?[(（\[](?P<direction>[^()（）\[\]]{{1,80}})[)）\]]"
    r"|, (?P<direction>\p{Ll}+(?:ing|ly)\b[\w ]{0,30})){0,3}"
)
# Not the colon of 10:30, https://, C:\ or a smiley.
_COLON = r"\s?(?:：|:(?!//|\\|:|-?[()](?:\s|$)|(?<=\d:)\d\d))"
_NUMBERED = r"(?i:[sｓ]|spk|speaker|sprecher|locuteur|hablante|说话人|話者)[ _#-]?\d{1,3}"

SPEAKER_MARK = regex.compile(rf"[\[【［〔] ?(?P<name>{_NUMBERED}) ?[\]】］〕]")
STYLES = {
    name: regex.compile(_BEFORE + pattern)
    for name, pattern in {
        "tag": rf"(?:{SPEAKER_MARK.pattern}|[(（<](?P<name>{_NUMBERED})[)）>]|<v {_NAME}>)(?:{_AFTER}{_COLON})?",
        "colon": rf"[\[【\"“]?{_NAME}[\]】\"”]?{_AFTER}{_COLON}",
        "timed": rf"{_NAME}\s(?:[-–] )?(?P<extra>{TIME})$",
        "screenplay": rf"{_NAME}{_AFTER}$",
        "bracket": rf"[\[【<]{_NAME}[\]】>]",
        "dash": rf"{_NAME}{_AFTER}(?: ?[—–]| --? |\t|(?<=\p{{Lu}}{{2}})\. |(?=「))",
    }.items()
}
NUMBERED = regex.compile(_NUMBERED)
# What stands before a colon without being a person: about the script, or within what someone says.
HEADINGS = regex.compile(
    r"(?:(?:sub)?title|episode|ep|season|chapter|scene|act|part|segment|section|lesson|unit|topic|theme|subject"
    r"|date|time|duration|location|setting|cast|characters|speakers|participants|attendees|hosts|guests|author"
    r"|written by|summary|source|transcript|script|dialogue|podcast|intro|outro|sfx|fx|sound(?: effects?)?|music"
    r"|cut to|fade (?:in|out)|titel|szene|kapitel|folge|titre|scène|chapitre|épisode|título|escena|capítulo"
    r"|episodio|标题|场景|时间|地点|人物|第.{1,4}[集章幕场課课话話])\.?"
    r"(?: (?:#?\d+|[ivx]+|one|two|three|four|five|six|seven|eight|nine|ten|title)\b.*)?"
)
ASIDES = regex.compile(
    r"(?:.* )?(?:notes?|n\.?b\.?|p\.?s\.?|warning|caution|important|remember|reminder|tip|hint|example|step|rule"
    r"|thing|fact|problem|reason|result|point|idea|news|update|total|price|address|phone|tel|e-?mail|mailto|website"
    r"|link|first|second|third|finally|next|also|so|but|and|then|now|well|yes|no|ok|okay|look|listen|wait|this"
    r"|is|are|was|says?|said|asked|wrote|following|ingredients|option|translation|conclusion|short|again|today"
    r"|(?:mon|tues|wednes|thurs|satur|sun)day|hinweis|achtung|beispiel|remarque|attention|exemple|nota|ejemplo"
    r"|注意?|备注|例如|比如|提示|.*[说是])(?: \d+)?"
)
PARTICLES = frozenset(
    "de del della di da do dos du la le van von der den bin ibn al el y the of and &".split()
)
CLOSED = regex.compile(r"(?r)(?:[\p{STerm}…—\])）][\p{Pf}\p{Pe}\"'“]*|^)$")


@dataclass(frozen=True)
class Label:
    style: str
    name: str
    directions: tuple[str, ...]
    extras: tuple[str, ...]  # times and list numbers
    rest: str  # what follows it on the line

    @property
    def key(self) -> str:
        """The same for every spelling of one speaker."""
        name = unicodedata.normalize("NFKC", self.name).casefold()
        number = speaker_number(name)
        return (
            f"#{number}" if number is not None else " ".join(name.replace(".", " ").replace("’", "'").split())
        )


def speaker_number(name: str) -> int | None:
    return int(regex.findall(r"\d+", name)[0]) if NUMBERED.fullmatch(name) else None


def read_label(line: str, style: str) -> Label | None:
    match = STYLES[style].match(line)
    if not match:
        return None
    name = match["name"]
    if speaker_number(name) is not None:
        name = unicodedata.normalize("NFKC", name)
        name = name.upper() if regex.match(r"s\d", name) else name
    found = match.capturesdict()
    return Label(
        style, name, tuple(found.get("direction", ())), tuple(found["extra"]), line[match.end() :].strip()
    )


def is_heading(label: Label) -> bool:
    return bool(HEADINGS.fullmatch(label.name.casefold()))


def is_plain_name(label: Label) -> bool:
    """Whether it reads as a name even if it appears only once."""
    if label.key.startswith("#"):
        return True
    if not _may_be_name(label):
        return False
    if regex.search(r"[\p{Han}\p{Hiragana}\p{Katakana}]", label.name):
        return len(label.name) <= 4 or not regex.search(r"[\p{Han}\p{Hiragana}]{5}", label.name)
    words = label.name.split()
    if label.name.lower() == label.name.upper():  # a script without capitals
        return len(words) <= 2 and len(label.name) <= 20
    return not words[0].islower() and all(not word.islower() or word in PARTICLES for word in words)


def find_labels(lines: Sequence[str]) -> list[Label | None]:
    """The speaker's label of each line that has one."""
    usual = _vetted(lines, [read_label(line, "tag") or read_label(line, "colon") for line in lines])
    others = [
        [_checked(read_label(line, style), lines, row) for row, line in enumerate(lines)]
        for style in ("timed", "screenplay", "bracket", "dash")
    ]
    best = usual
    for labels in others:
        # These shapes also occur in prose, so they count only where they make a conversation.
        strict = [label if label and _is_strict(label) else None for label in labels]
        if len({label.key for label in strict if label}) > 1 and _count(strict) > _count(best):
            best = strict
    cast = {label.key for label in best if label}
    # A known speaker is recognised in any shape, as when one colon was forgotten.
    return [
        next((label for label in row if label and label.key in cast), None)
        for row in zip(best, usual, *others, strict=True)
    ]


def _vetted(lines: Sequence[str], labels: Sequence[Label | None]) -> list[Label | None]:
    uses = Counter(label.key for label in labels if label)
    tagged = sum(label.style == "tag" for label in labels if label)
    cast = set()
    for row, label in enumerate(labels):
        if label is None or (label.style != "tag" and not _may_be_name(label)):
            continue
        if label.style != "tag" and tagged > 1 and uses[label.key] == 1 and not label.key.startswith("#"):
            continue
        starts_afresh = (
            row == 0 or labels[row - 1] is not None and label.name.islower() == _is_lower(labels[row - 1])
        )
        short = len(label.name.split()) <= 2 and label.name.lower() != label.name.upper()
        if (
            label.style == "tag"
            or is_plain_name(label)
            or (uses[label.key] > 1 and len(label.name.split()) <= 3)
        ):
            cast.add(label.key)
        elif short and label.rest and (starts_afresh or CLOSED.search(lines[row - 1])):
            cast.add(label.key)
    first = next((row for row, label in enumerate(labels) if label and label.key in cast), None)
    if first is not None and (label := labels[first]) and len(cast) > 2 and uses[label.key] == 1:
        if _is_title(label, lines[first + 1]):
            cast.remove(label.key)
    return [label if label and label.key in cast else None for label in labels]


def _is_lower(label: Label | None) -> bool:
    return label is not None and label.name.islower()


def _is_title(label: Label, next_line: str) -> bool:
    """As `The Lost Key: A Radio Play` is, above the first turn."""
    if label.key.startswith("#") or CLOSED.search(label.rest):
        return False
    words = label.rest.split()
    headline = len(words) > 1 and all(not word.islower() or len(word) <= 3 for word in words)
    return headline and sum(not word.islower() for word in words) > 1 or (not next_line and " " in label.name)


def _may_be_name(label: Label) -> bool:
    name = label.name.casefold()
    if regex.search(r"\w{5}\. |\.(?:com|org|net)\b", name):  # the end of a sentence, or an address
        return False
    return not (is_heading(label) or ASIDES.fullmatch(name) or PAUSE.fullmatch(f"[{name}]"))


def _checked(label: Label | None, lines: Sequence[str], row: int) -> Label | None:
    """A name on a line of its own needs words under it, and is not the end of a wrapped sentence."""
    if label is None or label.style in ("bracket", "dash"):
        return label
    has_words = any(lines[row + 1 : row + 2])
    starts_afresh = label.style == "timed" or row == 0 or CLOSED.search(lines[row - 1])
    return label if has_words and starts_afresh and not label.name.endswith(".") else None


def _is_strict(label: Label) -> bool:
    if not is_plain_name(label) or is_direction(label.name):
        return False
    if label.style == "screenplay":
        return not regex.match(r"(?:INT|EXT)\b", label.name)
    return label.style == "timed" or bool(label.rest)


def _count(labels: Sequence[Label | None]) -> int:
    return sum(label is not None for label in labels)
