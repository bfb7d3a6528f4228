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
_NAME = r"(?P<name>\p{L}[\w.'’·・&#/-]{0,24}(?: [\w.'’&#/-]{1,24}){0,4}?)"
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
        "numbered": rf"(?P<name>{_NUMBERED})[:：]",
        "footnote": r"\[(?P<name>[1-9])\]:?",
        "colon": rf"[\[【\"“]?{_NAME}[\]】\"”]?{_AFTER}{_COLON}",
        "timed": rf"{_NAME}\s(?:[-–] )?(?P<extra>{TIME})$",
        "screenplay": rf"{_NAME}{_AFTER}$",
        "bracket": rf"[\[【<]{_NAME}[\]】>]",
        "dash": rf"{_NAME}{_AFTER}(?: ?[—–]|; | --? |\t|(?<=\p{{Lu}}{{2}})\. |(?=「))",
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
    r"|honestly|actually|seriously|basically|anyway|besides|plus|however|meanwhile|imagine|consider|careful"
    r"|(?:mon|tues|wednes|thurs|satur|sun)day|hinweis|achtung|beispiel|remarque|attention|exemple|nota|ejemplo"
    r"|注意?|备注|例如|比如|提示|.*[说是])(?: \d+)?"
)
PARTICLE = regex.compile(r"d[aeiou]|del|della|dos|l[ae]|v[ao]n|de[rn]|bin|ibn|[ae]l|y|the|of|and")
SENTENCE_WORD = regex.compile(
    r"(?i)\b(?:i|you|we|he|she|it|they|me|my|your|our|is|are|was|were|here|there|this|that|what|why|how|let)\b"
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
    name = f"S{match['name']}" if style == "footnote" else match["name"]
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
    return not words[0].islower() and all(not word.islower() or PARTICLE.fullmatch(word) for word in words)


def find_labels(lines: Sequence[str]) -> list[Label | None]:
    """The speaker's label of each line that has one."""
    usual = _vetted(
        lines,
        [
            read_label(line, "tag") or read_label(line, "numbered") or read_label(line, "colon")
            for line in lines
        ],
    )
    others = [
        [_checked(read_label(line, style), lines, row) for row, line in enumerate(lines)]
        for style in ("timed", "screenplay", "bracket", "dash", "footnote")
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
    found = [(row, label) for row, label in enumerate(labels) if label and _may_be_name(label)]
    uses = Counter(label.key for _, label in found)
    tagged = sum(label.style == "tag" for _, label in found) > 1
    in_lower_case = sum(label.rest[:1].islower() for _, label in found) * 2 > len(found)
    cast = set()
    for row, label in found:
        if label.style == "tag" or label.key.startswith("#"):
            speaks = True
        elif uses[label.key] > 1:
            speaks = is_plain_name(label) or not SENTENCE_WORD.search(label.name)
        else:
            speaks = not tagged and _speaks_once(label, lines[row - 1] if row else "", in_lower_case)
        if speaks:
            cast.add(label.key)
    if len(cast) > 2:
        row, first = next((row, label) for row, label in found if label.key in cast)
        if uses[first.key] == 1 and _is_title(first, lines[row + 1]):
            cast.remove(first.key)
    return [label if label and label.key in cast else None for label in labels]


def _speaks_once(label: Label, previous: str, in_lower_case: bool) -> bool:
    """Whether a name that appears once is a speaker, and not words before a colon in a wrapped line."""
    runs_on = label.rest[:1].islower() and not in_lower_case
    starts_afresh = bool(CLOSED.search(previous)) or (in_lower_case and previous.islower())
    if is_plain_name(label):
        return starts_afresh or not runs_on
    has_case = label.name.lower() != label.name.upper()
    most_words = 2 if label.name.islower() else 4
    describes = has_case and len(label.name.split()) <= most_words and not SENTENCE_WORD.search(label.name)
    return describes and bool(label.rest) and starts_afresh and not runs_on


def _is_title(label: Label, next_line: str) -> bool:
    """As `The Lost Key: A Radio Play` is, above the first turn."""
    if label.key.startswith("#") or CLOSED.search(label.rest):
        return False
    words = label.rest.split()
    headline = len(words) > 1 and all(not word.islower() or len(word) <= 3 for word in words)
    return headline and sum(not word.islower() for word in words) > 1 or (not next_line and " " in label.name)


def _may_be_name(label: Label) -> bool:
    if label.style == "tag":
        return True
    name = label.name.casefold()
    if regex.search(r"\w{5}\. |\.(?:com|org|net)\b", name):  # the end of a sentence, or an address
        return False
    return not (is_heading(label) or ASIDES.fullmatch(name) or PAUSE.fullmatch(f"[{name}]"))


def _checked(label: Label | None, lines: Sequence[str], row: int) -> Label | None:
    """A name on a line of its own needs words under it, and is not the end of a wrapped sentence."""
    if label is None or label.style not in ("timed", "screenplay"):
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
