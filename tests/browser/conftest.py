import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from support.browser import ARGUMENTS, Visitor

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    """Not for the whole run, since Playwright keeps an event loop running on this thread."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=ARGUMENTS)


@pytest.fixture
def visit(browser):
    """Each call is another person's browser. Their consoles must stay clean."""
    visitors = []

    def open_page(url, **options):
        visitors.append(Visitor(browser, url, **options))
        return visitors[-1]

    yield open_page
    for visitor in visitors:
        visitor.page.context.close()
    assert [error for visitor in visitors for error in visitor.errors] == []
    assert [url for visitor in visitors for url in visitor.outside] == []
