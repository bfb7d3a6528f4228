import json
import re

from playwright.sync_api import expect

from support.browser import INPUTS
from support.server import serving
from support.waiting import until
from support.words import error_rate

RECORDINGS = json.loads((INPUTS / "expected.json").read_text())["audio"]


def save(visitor, file, name):
    visitor.upload(file)
    expect(visitor.tab.locator(".upload .file-preview")).to_be_visible()
    visitor.field("Name").fill(name)
    visitor.tab.get_by_label("The speaker has agreed").check()
    visitor.press("Save voice")


def card(visitor, name):
    return visitor.tab.locator("details.item").filter(has=visitor.page.get_by_text(name, exact=True))


def library(visitor):
    return {voice["name"]: voice for voice in visitor.get("/api/voices")["voices"]}


def test_every_recording_has_its_expected_outcome(server, visit):
    visitor = visit(server.url)
    tab = visitor.open("Voices")
    for number, case in enumerate(RECORDINGS):
        save(visitor, INPUTS / case["file"], f"Voice {number}")
        if case["outcome"] == "accept":
            expect(card(visitor, f"Voice {number}")).to_be_visible()
        else:
            cause = re.compile("|".join(case["message_mentions_any"]), re.IGNORECASE)
            expect(tab.get_by_role("alert")).to_contain_text(cause)
            visitor.press("Clear")
    until(lambda: all(voice["state"] != "preparing" for voice in library(visitor).values()), 300)
    voices = library(visitor)
    for number, case in enumerate(RECORDINGS):
        voice = voices.get(f"Voice {number}")
        assert (voice and voice["state"]) == ("ready" if case["outcome"] == "accept" else None), case["file"]
        if voice:
            assert abs(voice["duration_s"] - case["duration_s"]) < 0.15, case["file"]
            assert voice["notices"] or "notice" not in case, case["file"]
        if voice and case["duration_s"] < 60:
            assert error_rate(case["transcript"], voice["transcript"]) < 0.25, case["file"]


def test_a_voice_is_moved_corrected_renamed_exported_and_deleted(server, visit, tmp_path):
    visitor = visit(server.url)
    tab = visitor.open("Voices")
    visitor.upload(INPUTS / "audio" / "three-minute-memo.opus")
    expect(tab.locator(".upload .file-preview")).to_be_visible()
    visitor.field("Name").fill("Memo")
    visitor.press("Save voice")
    expect(tab.get_by_role("alert")).to_contain_text("consent")
    tab.get_by_label("The speaker has agreed").check()
    visitor.press("Save voice")
    memo = card(visitor, "Memo")
    first_words = memo.get_by_label("Words in the excerpt").input_value()
    start, end = library(visitor)["Memo"]["excerpt_s"]
    assert 5 <= end - start <= 15

    memo.get_by_role("img").click()
    visitor.press("Use this part", memo)
    expect(memo.get_by_label("Words in the excerpt")).not_to_have_value(first_words)
    assert 70 < library(visitor)["Memo"]["excerpt_s"][0] < 100
    memo.get_by_label("Words in the excerpt").fill("Corrected words.")
    memo.get_by_label("Name of the voice").fill(name := "<b>Élève</b> 录音")
    visitor.press("Save changes", memo)
    with visitor.page.expect_download() as export:
        card(visitor, name).get_by_role("link", name="Export").click()
    export.value.save_as(archive := tmp_path / export.value.suggested_filename)
    folder = server.data_dir / "voices" / library(visitor)[name]["id"]
    visitor.press("Delete", card(visitor, name))
    visitor.press("Delete for good")
    until(lambda: not folder.exists())

    colleague = visit(server.url)
    colleague.open("Voices")
    with colleague.page.expect_file_chooser() as chooser:
        colleague.press("Import an exported voice")
    chooser.value.set_files(archive)
    expect(card(colleague, name).get_by_label("Words in the excerpt")).to_have_value("Corrected words.")
    expect(card(colleague, name).get_by_text("Consent recorded")).to_be_visible()


def test_a_phone_records_over_https(tmp_path, visit):
    options = ("--lan", "--host", "127.0.0.1")
    names = {"VOICEBOOTH_ALLOWED_HOSTS": '["studio.test"]'}
    with serving(tmp_path, *options, passcode="open sesame", environment=names) as lan:
        visitor = visit(f"https://studio.test:{lan.port}", width=390, height=844)
        visitor.page.get_by_label("Passcode").fill("open sesame")
        visitor.page.get_by_role("button", name="Join").click()
        visitor.tab.get_by_label("Record", exact=True).check()
        visitor.press("Record")
        expect(visitor.tab.locator(".microphone time").last).to_have_text(re.compile("0:0[6-9]"))
        visitor.press("Stop")
        expect(visitor.field("Transcript")).to_have_value(re.compile("sample voice|studio", re.IGNORECASE))
        visitor.page.goto("about:blank")


def test_on_plain_http_the_page_says_why_it_cannot_record(server, visit):
    visitor = visit(f"http://studio.test:{server.port}")
    visitor.tab.get_by_label("Record", exact=True).check()
    expect(visitor.tab.get_by_text(re.compile("only over HTTPS.*Upload"))).to_be_visible()
    expect(visitor.tab.locator(".block.microphone")).to_be_hidden()
