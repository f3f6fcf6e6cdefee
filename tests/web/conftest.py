import pytest
from browsing import PATIENCE, close
from playwright.sync_api import sync_playwright
from serving import BROWSER, serving


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("page")) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    if BROWSER is None:
        pytest.skip("there is no Chromium on the PATH to test the page")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=BROWSER) as launched:
        yield launched


@pytest.fixture
def tab(site, browser):
    """Opens a tab. None may raise an error, or ask anything of another server."""
    faults, contexts = [], {}

    def opened(width=1366, locale="en-US", server=site):
        if locale not in contexts:
            contexts[locale] = browser.new_context(
                locale=locale, permissions=["clipboard-read", "clipboard-write"]
            )
            contexts[locale].set_default_timeout(PATIENCE)
        page = contexts[locale].new_page()
        page.set_viewport_size({"width": width, "height": 768})
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
        page.on("request", lambda asked: server.root in asked.url or faults.append(asked.url))
        page.goto(server.address)
        page.locator("#choose-file").wait_for()
        return page

    yield opened
    for context in contexts.values():
        for page in context.pages:
            close(page)
        context.close()
    assert faults == []
