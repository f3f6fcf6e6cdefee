import pytest
from documents import AWKWARD, dots, matrix, sample, trace
from lxml.html import fromstring

from ridgelab.report.render import html

NAMES = [*AWKWARD, '--><script>x</script>" id="a']


@pytest.fixture(scope="module")
def page():
    return fromstring(html.render(sample(NAMES, charts=(trace, dots), extra=[matrix(2, 25)])))


def test_names_stay_text(page):
    assert not page.xpath("//img | //script")
    assert page.xpath("(//table)[1]/tbody/tr/td[1]/text()") == NAMES
    assert set(NAMES) <= set(page.xpath("//mtext/text()"))


def test_every_reference_is_to_a_unique_id_in_the_page(page):
    ids = page.xpath("//@id")
    assert len(ids) == len(set(ids))
    links = page.xpath("//@href | //@src | //@*[name() = 'xlink:href']")
    assert len(page.xpath("//nav//a")) == len(page.xpath("//svg[@aria-label]")) == 2
    assert {link.removeprefix("#") for link in links} <= set(ids)


def test_a_wide_table_is_whole_on_screen_and_in_parts_on_paper(page):
    def numbers(kind):
        return [cell.text_content() for cell in page.xpath(f"//*[contains(@class, '{kind}')]//td[span]")]

    assert len(page.xpath("//*[contains(@class, 'on-paper')]")) > 1
    assert len(numbers("on-screen")) == 50
    assert sorted(numbers("on-paper")) == sorted(numbers("on-screen"))


def test_a_fragment_styles_only_itself_and_can_skip_figures():
    fragment = fromstring(html.fragment(sample(NAMES, charts=[lambda names: 1 / 0]), figures=False))
    rules = [line.strip() for line in fragment.findtext("style").splitlines() if "{" in line]
    assert all(rule.startswith((".ridgelab", "@media")) for rule in rules)
    assert len(fragment.xpath("//table")) == 1
