"""The catalogues are complete, and what is written with them reads as one language."""

import re
import runpy
from functools import cache
from string import Formatter

import pytest
from babel.messages.pofile import read_po
from support import AVIATION, ROOT
from test_contract import RESULTS, result

import ridgelab as rl
from ridgelab import report
from ridgelab.common.i18n import LANGUAGES, _, language
from ridgelab.report.document import Paragraph
from ridgelab.report.render.text import wrap

TRANSLATED = LANGUAGES[1:]
ENGLISH = re.compile(r"\b[A-Za-z]{2,} [a-z]{2,} [a-z]{2,}\b|\b(?:the|of|and|is|with|for)\b")
OPTION = re.compile(r"--[a-z][a-z-]+")


@cache
def source_messages():
    return set(runpy.run_path(str(ROOT / "tools" / "messages.py"))["messages"]())


@cache
def catalogue(lang):
    with (ROOT / "src" / "ridgelab" / "locale" / f"{lang}.po").open("rb") as file:
        return {entry.id: entry.string for entry in read_po(file) if entry.id and entry.string}


def places(template):
    return {tuple(place) for _text, *place in Formatter().parse(template) if place[0] is not None}


@pytest.mark.parametrize("lang", TRANSLATED)
def test_no_translation_is_missing(lang):
    assert sorted(source_messages() - catalogue(lang).keys()) == []


@pytest.mark.parametrize("lang", TRANSLATED)
def test_no_translation_is_stale(lang):
    assert sorted(catalogue(lang).keys() - source_messages()) == []


@pytest.mark.parametrize("lang", TRANSLATED)
def test_placeholders_match(lang):
    assert [english for english, text in catalogue(lang).items() if places(english) != places(text)] == []


@pytest.mark.parametrize("lang", TRANSLATED)
def test_a_translation_names_the_same_options(lang):
    for english, text in catalogue(lang).items():
        assert set(OPTION.findall(text)) == set(OPTION.findall(english)), english


@pytest.mark.parametrize("lang", TRANSLATED)
@pytest.mark.parametrize("name", RESULTS)
def test_a_report_has_no_english_left(name, lang):
    lines = result(name).text(lang=lang).partition("import ridgelab")[0].splitlines()
    captions = [figure.caption for figure in report.build(result(name), lang).figures]
    assert [line for line in lines + captions if ENGLISH.search(line)] == []


def test_english_would_be_noticed():
    assert all(
        ENGLISH.search(result(name).text(lang="en").partition("import ridgelab")[0]) for name in RESULTS
    )


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ("x1", "根据岭迹分析，剔除了 x1。"),
        ("消费额", "根据岭迹分析，剔除了消费额。"),
        ("消费 {总额}", "根据岭迹分析，剔除了消费 {总额}。"),
    ],
)
def test_only_latin_names_are_set_off_by_spaces(terms, expected):
    with language("zh"):
        assert _("Reading the ridge trace led to dropping {terms}.", terms=terms) == expected


def test_chinese_prose_has_chinese_spacing_and_punctuation():
    study = rl.analyze(rl.Model(AVIATION, "y ~ . - year"), select=True)
    prose = "\n".join(
        block.text for block in report.build(study, "zh").blocks if isinstance(block, Paragraph)
    )
    assert "岭迹法" in prose
    assert re.findall(r"[一-鿿] [一-鿿]|[，。）] | [，。（]|[一-鿿][,;:]|, p ", prose) == []


@pytest.mark.parametrize("lang", TRANSLATED)
def test_an_error_lists_with_the_ideographic_comma(lang):
    with pytest.raises(rl.RidgelabError) as caught:
        rl.Model(AVIATION, "y ~ absent")
    assert "x1、x2" in caught.value.message(lang)


def test_a_narrow_header_breaks_before_its_bracket():
    assert wrap("p（压缩）", 8) == ["p", "（压缩）"]
