import random
import re

import pytest

from voicebooth.models.moss.text import clean_dialogue, clean_speech, join

KEPT = [
    "-7", "- 7", "-.5", "-$3", "2-4", "2 - 4", "2–4", "2—4", "2--4", "2~4", "~5", "8:15", "8：15", "1:2:3", "3.5",
    "1,000", "well-known", "mother-in-law", "COVID-19", "555-0123", "don't", "5'10\"", "[12]", "https://a.org/b",
]  # fmt: skip


@pytest.mark.parametrize("words", KEPT)
def test_words_and_numbers_keep_their_meaning(words):
    assert clean_dialogue(f"[S1] It was {words} then.", raw=False) == f"[S1]It was {words} then."
    assert clean_speech(f"{words} was it, {words}", raw=False) == f"{words} was it, {words}"


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("[S1] I don’t, l’été", "[S1]I don't, l'été"),
        ("[S1] Well... maybe — or not…", "[S1]Well, maybe, or not."),
        ("[S1] ...and so—no - never -- ever...?", "[S1]and so, no, never, ever?"),
        ("[S1] She said “go”; I went: snake_case", "[S1]She said go, I went, snake case"),
        ("[S1] One\n[S1] two. [S2] Haha!", "[S1]One two.[S2][laugh]!"),
        ("[S1] 气温-7度……等等——8:15见。[S1]好", "[S1]气温-7度，等等，8:15见，好"),
        ("[S1] می\u200cروم", "[S1]می\u200cروم"),
    ],
)
def test_dialogue_outside_raw(text, wanted):
    assert clean_dialogue(text, raw=False) == wanted


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Wait... what?!\nNo -- never!!", "Wait... what?! No -- never!!"),
        ("3. Mai ist\n- 7 Grad", "3. Mai ist - 7 Grad"),
        ("今天update了……真的吗？？", "今天 update 了。真的吗？"),
        ("温度<-7度", "温度<-7度"),
        ("#@anna", "#@anna"),
    ],
)
def test_speech_outside_raw(text, wanted):
    assert clean_speech(text, raw=False) == wanted


@pytest.mark.parametrize("clean", [clean_dialogue, clean_speech])
def test_latin_text_keeps_its_letters_and_gains_no_chinese(clean):
    pieces = [*'bc12  \n-_.,;:!?#@/><=[]()"~“”‘’—…→', "...", "--", "[S1]", "[S2]"]
    draw = random.Random(0)
    for _ in range(1000):
        text = "".join(draw.choices(pieces, k=12))
        cleaned = clean(text, raw=False)
        assert set(cleaned) <= set(text) | set(" ,.'"), text
        assert re.findall(r"[bc]|(?<!S)\d", cleaned) == re.findall(r"[bc]|(?<!S)\d", text), text


@pytest.mark.parametrize(
    ("before", "after", "wanted"),
    [
        ("Hi.", "Bye.", "Hi. Bye."),
        ("Hi. ", "Bye.", "Hi. Bye."),
        ("好。", "走", "好。走"),
        ("", "Bye.", "Bye."),
    ],
)
def test_joined_texts_do_not_run_together(before, after, wanted):
    assert join(before, after, raw=False) == wanted
    assert join(before, after, raw=True) == before + after
