import re

from playwright.sync_api import expect

from support.browser import INPUTS

ARABIC = "صباح الخير يا أصدقائي"


def generate(visitor):
    """The job's record."""
    before = visitor.job_id()
    visitor.press("Generate")
    visitor.page.wait_for_function(
        "([panel, before]) => panel.jobId !== before", arg=[visitor.result.element_handle(), before]
    )
    visitor.wait_until("done")
    return visitor.job("/record")


def test_design_cloning_and_a_text_from_right_to_left(server, visit):
    visitor = visit(server.url)
    tab = visitor.open("Languages")
    expect(tab.get_by_text("Licence: CC-BY-NC")).to_be_visible()
    visitor.uncheck_words()
    visitor.field("Language").click()
    visitor.page.keyboard.type("Mace")
    visitor.page.get_by_role("option", name="Macedo-Romanian").click()
    expect(tab.get_by_text("Little training data")).to_be_visible()

    visitor.field("Language").click()
    visitor.page.keyboard.type("ar")
    visitor.field("Language").blur()
    visitor.field("Text").fill(ARABIC)
    assert visitor.field("Text").evaluate("box => getComputedStyle(box).unicodeBidi") == "plaintext"
    expect(tab.get_by_text(re.compile(r"Estimated length: about \d s"))).to_be_visible()
    tab.get_by_label("Design").check()
    visitor.choose("Gender", "Female")
    visitor.choose("Pitch", "Very low pitch")
    visitor.press("Fast")
    visitor.set_advanced(Seed=1)
    record = generate(visitor)
    assert record["request"]["params"] == {"num_step": 16, "instruct": "female, very low pitch"}
    assert record["options"]["language"] == "arb"
    caption = visitor.result.locator(".caption")
    expect(caption).to_have_text(ARABIC)
    expect(caption).to_have_css("direction", "rtl")

    visitor.result.get_by_text("Keep this voice").click()
    visitor.field("Name for the voice").fill("Designed")
    visitor.press("Keep voice")
    expect(visitor.result.get_by_text("Saved under Voices")).to_be_visible()
    tab.get_by_label("Saved voice").first.check()
    visitor.choose("Saved voice", "Designed")
    assert [voice["name"] for voice in generate(visitor)["voices"].values()] == ["Designed"]

    tab.get_by_label("Upload", exact=True).check()
    visitor.upload(INPUTS / "audio" / "chrome-recording.webm")
    expect(visitor.field("Transcript")).to_have_value(re.compile("kitchen table"))
    visitor.field("Transcript").fill("Corrected by hand.")
    assert [voice["transcript"] for voice in generate(visitor)["voices"].values()] == ["Corrected by hand."]
