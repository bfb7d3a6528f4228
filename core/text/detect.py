"""The language of a text, where there is little doubt."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

CONFIDENT = 0.8
SAMPLE_CHARACTERS = 1500
# Common in English and no word of its neighbours, unlike `in`, `was`, `is` and `will`.
ENGLISH = frozenset(
    "the and with this that these those you your they their there have has had were are it it's its she his "
    "what which when would could should from about only costs please today".split()
)


def detect_language(text: str) -> str | None:
    """An ISO 639 code, or None."""
    sample = " ".join(re.sub(r"<\|[^<>]*>|\[[^\[\]]*\]|\d", " ", _sample(text)).split())
    if sum(map(str.isalpha, sample)) < 4:
        return None
    ranked = _identifier().rank(sample)
    language, confidence = ranked[0]
    if confidence >= CONFIDENT:
        return None if language == "zxx" else language  # zxx: not language at all
    words = re.findall(r"[\w']+", sample.casefold())
    english = sum(word in ENGLISH for word in words)
    likely = "en" in (code for code, _ in ranked[:3])
    return "en" if likely and english >= max(1, len(words) / 8) else None


def _sample(text: str) -> str:
    """The start, middle and end, so that a foreign motto does not decide."""
    if len(text) <= SAMPLE_CHARACTERS:
        return text
    third = SAMPLE_CHARACTERS // 3
    return " ".join(text[start : start + third] for start in (0, len(text) // 2, len(text) - third))


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
