from functools import cache

import pytest
from browsing import PATIENCE, close
from playwright.sync_api import sync_playwright
from serving import BROWSER, serving

CLIPBOARD = ["clipboard-read", "clipboard-write"]
THRIFT = ["--disable-gpu", "--js-flags=--no-opt --no-maglev"]
"""There is no GPU but an emulated one, and no tab lives long enough to repay optimizing its scripts."""


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("page")) as running:
        yield running


@pytest.fixture(scope="module")
def context_in():
    """A browser for each language. Tabs share its cache, and nothing else."""
    if BROWSER is None:
        pytest.skip("there is no Chromium on the PATH to test the page")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=BROWSER, args=THRIFT) as browser,
    ):
        yield cache(lambda locale: browser.new_context(locale=locale, permissions=CLIPBOARD))


@pytest.fixture
def tab(site, context_in):
    """Opens a tab. None may raise an error, or ask anything of another server."""
    faults, pages = [], []

    def opened(width=1366, locale="en-US", server=site):
        pages.append(page := context_in(locale).new_page())
        page.set_default_timeout(PATIENCE)
        page.set_viewport_size({"width": width, "height": 768})
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
        page.on("request", lambda asked: server.root in asked.url or faults.append(asked.url))
        page.goto(server.address)
        page.locator("#choose-file").wait_for()
        return page

    yield opened
    for page in pages:
        if not page.is_closed():
            close(page)
    assert faults == []
