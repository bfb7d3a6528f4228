"""How closely two texts agree, measured apart from the product's own word check."""

import re

from rapidfuzz.distance import Levenshtein


def words(text):
    return re.findall(r"\w+", text.lower())


def error_rate(expected, heard):
    return Levenshtein.distance(words(expected), words(heard)) / len(words(expected))
