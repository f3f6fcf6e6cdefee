"""The page in Firefox: what depends most on the browser, such as focus, keys, uploads and the clipboard."""

import shutil

import pytest
from browsing import PATIENCE, PLAIN_NAMES, ROWS, as_number, ridge_by_numpy, tables_in, write_table
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
DRIVER = shutil.which("geckodriver")

pytestmark = pytest.mark.skipif(not (FIREFOX and DRIVER), reason="Firefox or geckodriver is not on the PATH")

HOLD_BACK_FITS = """
  const fetch = window.fetch;
  const held = new Promise((release) => (window.release = release));
  window.fetch = async (address, init) => {
    if (address.includes("views/fit")) await held;
    return fetch(address, init);
  };
"""
SLOPES = "return [...document.querySelectorAll('#terms tbody tr:not(.off)')].map(r => r.cells[2].textContent)"


@pytest.fixture
def firefox(tmp_path):
    options = webdriver.FirefoxOptions()
    options.binary_location = FIREFOX
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(tmp_path))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    with webdriver.Firefox(options, webdriver.FirefoxService(DRIVER)) as driver:
        yield driver


def test_a_study_from_the_upload_to_the_report(firefox, site, tmp_path):
    until = WebDriverWait(firefox, PATIENCE / 1000, 0.05).until

    def find(selector):
        return until(lambda _: [each for each in all_of(selector) if each.is_displayed()])[0]

    def all_of(selector):
        return firefox.find_elements("css selector", selector)

    def click(selector):
        firefox.execute_script("arguments[0].scrollIntoView({block: 'center'})", found := find(selector))
        until(lambda _: not all_of("[aria-busy=true]") or firefox.execute_script("return !!window.release"))
        found.click()

    def with_control(key):
        ActionChains(firefox).key_down(Keys.CONTROL).send_keys(key).key_up(Keys.CONTROL).perform()

    def assert_slopes(columns, k):
        find(".terms[data-state=ready]")
        wanted = ridge_by_numpy(ROWS[:, columns], ROWS[:, 1], k)
        assert list(map(as_number, firefox.execute_script(SLOPES))) == pytest.approx(wanted, rel=1e-4)

    firefox.get(site.address)
    find("#choose-file")
    all_of("#file")[0].send_keys(str(write_table(tmp_path / "air.csv", PLAIN_NAMES, ROWS)))
    find("#chart polyline")
    until(lambda _: not all_of("[aria-busy=true]"))
    firefox.execute_script(HOLD_BACK_FITS)
    click("#terms [value=x3]")
    click("#k")
    with_control("a")
    firefox.execute_script("release(); delete window.release")
    find(".terms[data-state=ready]")
    ActionChains(firefox).send_keys("0,5", Keys.ENTER).perform()
    assert_slopes([2, 3, 5, 6], 0.5)
    with_control("a")
    ActionChains(firefox).send_keys("0.08").perform()
    click("[data-copy=command]")
    until(lambda _: all_of(".code [role=status]")[0].text == "Copied")
    assert "--drop x3 --k 0.08" in find("#command").text
    firefox.refresh()
    assert_slopes([2, 3, 5, 6], 0.08)
    with_control("z")
    assert_slopes([2, 3, 5, 6], 0.5)
    click("#show-accuracy > summary")
    find("#accuracy svg")
    click("[data-download=docx]")
    report = tmp_path / "air-report.docx"
    until(lambda _: report.exists() and report.stat().st_size and not [*tmp_path.glob("*.part")])
    assert "0.5" in str(tables_in(report))
