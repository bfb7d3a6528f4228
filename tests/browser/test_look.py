import pytest
from playwright.sync_api import expect

TABS = ("Clone", "Languages", "Dialogue", "Compare", "Voices", "History", "Models")
CONTROLS = ("button", "checkbox", "combobox", "link", "radio", "searchbox", "slider", "spinbutton", "textbox")
STICKING_OUT = """tab => {
    const all = (root) => [...root.querySelectorAll("*")].flatMap((it) => [it, ...(it.shadowRoot ? all(it.shadowRoot) : [])]);
    const sticksOut = (it) => it.checkVisibility() && !it.closest(".examples") && it.getBoundingClientRect().right > innerWidth;
    return all(tab).filter(sticksOut).map((it) => it.outerHTML.slice(0, 120));
}"""


def unnamed(tab):
    lines = (line.strip(" -") for line in tab.aria_snapshot().splitlines())
    return [line for line in lines if line.split(":")[0].split(" [")[0] in CONTROLS]


@pytest.mark.parametrize(("width", "scheme"), [(1440, "light"), (390, "dark")])
def test_every_tab_fits_and_names_its_controls(server, visit, width, scheme):
    visitor = visit(server.url, width=width, color_scheme=scheme)
    for name in TABS:
        tab = visitor.open(name)
        expect(tab.locator(".examples button").first).to_be_visible()
        expect(tab.locator("h2").first).to_be_visible()
        for folded in (
            tab.locator("details:not([open]) > summary, .label-wrap")
            .locator("visible=true")
            .element_handles()
        ):
            folded.evaluate("summary => summary.click()")
        assert tab.evaluate(STICKING_OUT) == [], name
        assert unnamed(tab) == [], name


def test_an_example_runs_from_the_keyboard(server, visit):
    visitor = visit(server.url)
    visitor.open("Models")
    example = visitor.tab.get_by_role("button", name="Hear the small model speak")
    expect(example).to_be_visible()
    for _ in range(5):
        if not example.evaluate("button => button === document.activeElement"):
            visitor.page.keyboard.press("Tab")
    visitor.page.keyboard.press("Enter")
    expect(visitor.result).to_have_attribute("data-sounding", "")
    visitor.wait_until("done")
