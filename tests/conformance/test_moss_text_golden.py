import json

import pytest

from support.golden import golden_folder
from voicebooth.models.moss.text import clean_dialogue, clean_speech


@pytest.mark.parametrize(("kind", "clean"), [("robust", clean_speech), ("dialogue", clean_dialogue)])
def test_equals_the_publishers_clean_up(kind, clean):
    pairs = json.loads(golden_folder("moss-text.json").read_text(encoding="utf-8"))[kind]
    assert pairs
    assert [clean(pair["input"], raw=True) for pair in pairs] == [pair["output"] for pair in pairs]
