"""The language of a text, where there is little doubt."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

CONFIDENT = 0.8
SAMPLE_CHARACTERS = 1500
# Common in English and rare as words of other languages, unlike `in`, `was`, `is` and `will`.
ENGLISH = re.compile(
    r"\b(?:the|and|with|this|that|these|those|you|your|they|their|there|has|were|it|its|she|his|what|which"
    r"|when|would|could|should|from|about|only|out|costs?|please|today|hello|welcome|chapter|lesson|number"
    r"|people|years?|I (?:am|have|had|was|will)|we (?:are|have|need)|at (?=\d\d?:\d\d))\b",
    re.IGNORECASE,
)


def detect_language(text: str) -> str | None:
    """An ISO 639 code, or None."""
    sample = _sample(text)
    english = len(ENGLISH.findall(sample))
    english_share = english / max(1, len(sample.split()))
    if english >= 2 and english_share >= 0.15 and _is_mostly_ascii(sample):
        return "en"  # and the identifier, which takes a second to load, is not needed
    language, confidence = next(iter(_chances(sample).items()), (None, 0.0))
    if confidence >= CONFIDENT:
        return None if language == "zxx" else language  # zxx: no language at all
    unopposed = language == "en" or confidence < 0.3
    return "en" if english_share >= 0.125 and unopposed and _is_mostly_ascii(sample) else None


def sentence_language(sentence: str, around: str | None) -> str | None:
    """The language of one sentence in a text that seems to be in `around`. It may be a quotation."""
    if around == "en" and ENGLISH.search(sentence) and _is_mostly_ascii(sentence):
        return around
    if own := detect_language(sentence):
        return own
    chances = _chances(_sample(sentence))
    best = max(chances.values(), default=0.0)
    return None if best >= 0.2 and chances.get(around or "", 0.0) < best / 20 else around


def _sample(text: str) -> str:
    """The start, middle and end, so that a foreign motto does not decide."""
    if len(text) > SAMPLE_CHARACTERS:
        third = SAMPLE_CHARACTERS // 3
        text = " ".join(text[start : start + third] for start in (0, len(text) // 2, len(text) - third))
    return " ".join(re.sub(r"<[^<>]*>|\[[^\[\]]*\]", " ", text).split())


def _is_mostly_ascii(text: str) -> bool:
    return sum(character.isalpha() and not character.isascii() for character in text) <= len(text) / 20


def _chances(sample: str) -> dict[str, float]:
    """The likeliest language first."""
    return dict(_identifier().rank(sample)) if sum(map(str.isalpha, sample)) >= 4 else {}


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
