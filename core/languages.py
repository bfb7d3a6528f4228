"""Match the way people name a language to the languages of a model."""

from collections.abc import Sequence
from dataclasses import dataclass

import langcodes
from rapidfuzz import fuzz, process, utils

from .errors import Refused


@dataclass(frozen=True)
class Language:
    id: str  # what the model is told
    name: str
    code: str  # the common ISO 639 code ("ar", not "arb"), for spelling numbers and for Whisper
    aliases: tuple[str, ...] = ()


def find_language(wanted: str, languages: Sequence[Language], model_name: str) -> Language:
    """By id, name, alias or code, in any case. Where several share a code, the first listed wins."""
    folded = " ".join(wanted.split()).casefold()
    for language in languages:
        if folded in map(str.casefold, (language.id, language.name, *language.aliases)):
            return language
    code = _common_code(folded)
    for key in ("id", "code"):
        for language in languages:
            if getattr(language, key) == code:
                return language
    names = [language.name for language in languages]
    nearest = process.extract(wanted, names, scorer=fuzz.ratio, processor=utils.default_process, limit=3)
    raise Refused(
        f"{model_name} does not know the language '{wanted}'. "
        f"The nearest are: {', '.join(name for name, _, _ in nearest)}."
    )


def _common_code(tag: str) -> str | None:
    try:
        return langcodes.Language.get(tag).language
    except ValueError:
        return None
