import io
import re
from zipfile import ZipFile

import soundfile
from playwright.sync_api import expect

from support.checkpoints import SECOND_VOICE

GIVEAWAYS = re.compile(rb"piper|ljspeech|john|higgs|omnivoice|\bmoss\b|\bGPL\b", re.IGNORECASE)
PLAY = """async (audio) => {
  while (!audio.src) await new Promise((resolve) => setTimeout(resolve, 20));
  audio.playbackRate = 4;
  await audio.play();
  await new Promise((resolve) => audio.addEventListener("ended", resolve));
}"""


def finished(visitor, state="done"):
    panel = visitor.tab.locator("vb-comparison")
    expect(panel).to_have_attribute("data-state", state)
    return panel


def add_contender(visitor, number, model):
    if number > 2:
        visitor.press("Add a contender")
    card = visitor.tab.get_by_role("region", name=f"Contender {number}")
    card.get_by_label("Model", exact=True).select_option(model)
    return card


def test_real_speech_beats_a_tiny_model_side_by_side(visit, server, tmp_path):
    anna = visit(server.url)
    tab = anna.open("Compare")
    add_contender(anna, 1, "piper")
    add_contender(anna, 2, "piper").get_by_label("Ready-made voice").select_option(SECOND_VOICE)
    anna.press("Compare")
    expect(tab.get_by_role("alert")).to_contain_text("There is no text")
    tiny = add_contender(anna, 3, "omnivoice")
    tiny.get_by_text("Advanced").click()
    tiny.get_by_label("Steps", exact=True).fill("4")
    tab.get_by_label("Let the model pick").check()
    anna.field("Sentences").fill("Would you like some tea before you go?\n\n")
    anna.press("Compare")
    expect(tab.get_by_role("heading", name="Side by side")).to_be_visible()
    anna.page.reload()

    panel = finished(anna)
    names = ["Piper (en_US-ljspeech-medium)", f"Piper ({SECOND_VOICE})", "OmniVoice (num_step=4"]
    scores = [panel.get_by_role("region", name=name).locator("dd").first.inner_text() for name in names]
    first, second, noise = (float(score.partition(" %")[0]) for score in scores)
    assert max(first, second) < 50 < noise
    expect(panel.get_by_role("group", name=names[2]).locator("mark, del").first).to_be_visible()
    pictures = [image.get_attribute("src") for image in panel.get_by_alt_text("Spectrogram").all()]
    assert len(pictures) == 3
    assert len({picture.partition("?")[2] for picture in pictures}) == 1
    players = panel.locator("audio")
    for index in (0, 1):
        players.nth(index).evaluate("audio => { audio.loop = true; return audio.play(); }")
    assert players.evaluate_all("all => all.map((audio) => audio.paused)") == [True, False, True]
    assert len(ZipFile(anna.download("Download clips and metrics", tmp_path)).namelist()) == 5

    anna.press("Delete")
    anna.press("Delete for good")
    expect(tab.get_by_text("Nothing yet.")).to_be_visible()
    expect(panel).to_contain_text("Choose two to four contenders")


def judge(listener, pair, verdict):
    page = listener.page
    expect(page.get_by_role("heading", name=f"Pair {pair} of 2")).to_be_visible()
    choice = page.get_by_role("button", name=verdict)
    for clip in ("Clip A", "Clip B"):
        expect(choice).to_be_disabled()
        page.get_by_label(clip).evaluate(PLAY)
    expect(choice).to_be_enabled()
    return choice


def test_two_listeners_vote_blind_and_receive_nothing_that_names_a_clip(visit, server):
    anna = visit(server.url)
    anna.open("Compare")
    anna.press("A blind test")
    link = anna.tab.get_by_label("Link for listeners").input_value()
    ben, received = visit(f"{server.url}/studio/icon.svg", width=390, color_scheme="dark"), []

    def keep(route):
        answer = route.fetch()
        received.append((answer.url, answer.headers, answer.body()))
        route.fulfill(response=answer)

    ben.page.route(f"{server.url}/**", keep)
    ben.page.goto(link)
    judge(ben, 1, "A is better").press("Enter")
    last = judge(ben, 2, "Both are bad")
    clips = [(headers, body) for _, headers, body in received if body.startswith(b"RIFF")]
    assert len(clips) == 4
    for url, headers, body in received:
        described = body.partition(b"data")[0] if body.startswith(b"RIFF") else body
        assert not GIVEAWAYS.search(f"{url} {headers}".encode() + described), url
    assert len({str({**headers, "date": "", "content-length": ""}) for headers, _ in clips}) == 1
    assert len({body[8:].partition(b"data")[0] for _, body in clips}) == 1  # the format and the tags
    assert soundfile.info(io.BytesIO(clips[0][1])).samplerate == 48_000
    assert not GIVEAWAYS.search(ben.page.locator("body").aria_snapshot().encode())
    ben.page.unroute_all()
    last.click()
    expect(ben.page.get_by_role("region", name=f"Piper ({SECOND_VOICE})")).to_contain_text("Word error rate")
    assert ben.page.evaluate("document.documentElement.scrollWidth") == 390

    panel = finished(anna)
    expect(panel).to_contain_text("2 votes so far")
    assert not GIVEAWAYS.search(panel.aria_snapshot().encode())
    panel.get_by_role("link", name="Listen and vote").click()
    judge(anna, 1, "About the same").click()
    anna.page.get_by_text("Stop early").click()
    anna.press("Stop and show the names", anna.page)
    for listener in (anna, ben):
        tally = listener.page.get_by_role("region", name="Tally")
        expect(tally).to_contain_text("3 votes from 2 listeners")
        expect(tally).to_contain_text("Too few votes to tell")
        expect(tally).to_contain_text("1 won · 0 lost · 1 tied · 1 both bad")
    anna.page.get_by_role("link", name="Open voicebooth").click()
    expect(anna.tab.get_by_role("region", name="English, 1 test").get_by_role("img")).to_have_count(2)
