"""Citations, sections, terms and the journals' tables, in every format."""

import io
import re
from dataclasses import replace

import docx
import openpyxl
import pytest
from documents import journal_table, matrix

import ridgelab as rl
from ridgelab.common.i18n import _, language
from ridgelab.report import numbers
from ridgelab.report.citations import cite
from ridgelab.report.document import AuthorNotes, Document, Heading, Name, Paragraph, linear_equation
from ridgelab.report.expressions import fitted, standardized, term_math, term_text
from ridgelab.report.inline import plain
from ridgelab.report.render import csv, excel, html, latex, markdown, terminal, word

DATA = {
    "y": [1.0, 4, 2, 8, 5, 7, 3, 9],
    "a": [2.0, 3, 5, 7, 11, 13, 17, 19],
    "b": [3.0, 1, 4, 1, 5, 9, 2, 6],
    "g": list("uvuvuvvu"),
}


def citing(lang="en"):
    first, second = matrix(1, 1), matrix(1, 1)
    with language(lang):
        text = f"{cite(second)}, {cite(first)}."
    return Document("T", lang, [Paragraph(text), first, replace(second, notes=[text])])


def feature(term):
    return rl.Model(DATA, f"y ~ {term}").design.features[-1]


@pytest.mark.parametrize(
    ("lang", "text"), [("en", "Table 2, Table 1."), ("zh", "表 2, 表 1."), ("ja", "表2, 表1.")]
)
def test_plain_formats_cite_by_number(lang, text):
    document = citing(lang)
    assert terminal.render(document).count(text) == markdown.render(document)[0].count(text) == 2
    assert text in b"".join(csv.render(document)).decode()
    book = openpyxl.load_workbook(io.BytesIO(b"".join(excel.render(document))))
    assert [cell.value for sheet in book for row in sheet for cell in row].count(text) == 2


def test_word_cites_the_bookmarked_caption():
    file = docx.Document(io.BytesIO(word.render(citing("zh"))))
    assert file.paragraphs[1].text == "表 2, 表 1."
    targets = [text.split()[1] for text in file.paragraphs[1]._p.xpath(".//w:instrText/text()")]
    captions = [file.element.xpath(f"//w:p[w:bookmarkStart/@w:name='{name}']")[0].text for name in targets]
    assert captions == ["表 2  Matrix", "表 1  Matrix"]


def test_latex_and_html_link_to_what_they_cite():
    source = latex.render(citing())[0]
    first, second = re.findall(r"\\label{(.*?)}", source)
    assert source.count(rf"Table~\ref{{{second}}}, Table~\ref{{{first}}}.") == 2
    page = html.render(citing()).decode()
    assert page.count('href="#table-2">Table 2</a>') == 2
    assert page.count('id="table-2"') == 1


def test_a_citation_is_spaced_as_its_words_are_and_survives_without_its_target():
    table = matrix(1, 1)
    with language("zh"):
        cited, typed = (_("The response is {response}.", response=each) for each in (cite(table), "表 1"))
    assert typed in terminal.render(Document("T", "zh", [Paragraph(cited), table]))
    assert "表 “Matrix”" in terminal.render(Document("T", "zh", [Paragraph(cited)]))


def test_text_shaped_like_a_citation_stays_text():
    table = matrix(1, 1)
    forged = re.sub("[0-9a-f]{32}", "0" * 32, cite(table)) + r" [table:1] \ref{tab:1}"
    document = Document("T", "en", [Paragraph(forged), table])
    assert forged in terminal.render(document)
    assert b"href" not in html.render(document)
    assert r"\ref{" not in latex.render(document)[0]


def test_sections_and_appendices_are_numbered():
    headings = [Heading("a", role="unnumbered"), Heading("b"), Heading("c", 2), Heading("d")]
    headings += [Heading("e", role="appendix"), Heading("f", 2), AuthorNotes([])]
    document = Document("T", "en", headings, numbered_sections=True)
    shown = re.findall("^##+ (.*)", markdown.render(document)[0], re.MULTILINE)
    assert shown == ["a", "1  b", "1.1  c", "2  d", "Appendix A  e", "A.1  f"]
    assert re.findall(r"section{(.)}", latex.render(document)[0]) == ["b", "c", "d"]
    file = docx.Document(io.BytesIO(word.render(document)))
    assert [each.text for each in file.element.xpath("//w:p[w:pPr/w:numPr]")] == ["b", "c", "d"]
    assert [each.text for each in file.paragraphs if each.paragraph_format.page_break_before] == [shown[4]]


def test_errors_stand_under_their_estimates_and_the_foot_under_a_rule():
    document = Document("T", "en", [journal_table(["x"])])
    lines = [" ".join(re.sub("--+", "-", line).split()) for line in terminal.render(document).splitlines()]
    assert lines[-8:-1] == ["-", "x -42.35* -42.35*", "(0.1080) (0.1080)", "-", "n 27 27", "R² 0.9951", "-"]
    sheet = openpyxl.load_workbook(io.BytesIO(b"".join(excel.render(document)))).worksheets[0]
    assert [cell.value for cell in sheet["B"][2:6]] == [-42.352892, 0.108, 27, 0.9951]
    assert sheet["B4"].number_format == r"\(0.0000\)"
    assert [cell.border.bottom.style for cell in sheet["B"][2:6]] == [None, "thin", None, "medium"]
    assert latex.render(document)[0].count(r"\midrule") == 2


@pytest.mark.parametrize(
    ("term", "symbols", "text"),
    [
        ("ln(a)^2", {"a": "A"}, "(ln A)²"),
        ("ln(a)^2", {}, "(ln(a))²"),
        ("log(a):b^3", {"a": "X1", "b": "X12"}, "ln X₁ × X₁₂³"),
        ("ln(a)", {"ln(a)": "Z"}, "Z"),
        ("I(a - b)", {}, "(a − b)"),
        ("I(2*a)", {}, "(2 · a)"),
        ("a^0.5", {}, "a^0.5"),
        ("g", {}, "g[v]"),
        ("a*g", {"g": "D", "a": r"\frac{a}_2^b"}, r"\frac{a}_2^b × D[v]"),
    ],
)
def test_terms_as_text(term, symbols, text):
    assert term_text(feature(term), symbols) == text


def test_a_power_is_a_real_superscript_in_equations_and_cells():
    square = feature("ln(a)^2")
    left, right = fitted(term_math(feature("ln(b)"), {"b": "C"})), term_math(square, {"a": "X1"})
    assert (plain(left), plain(standardized(Name("x")))) == ("ln C\u0302", "x*")
    blocks = [
        linear_equation(left, [(numbers.number(2), right)]),
        journal_table([term_text(square, {"a": "A"})]),
    ]
    document = Document("T", "en", blocks)
    source = latex.render(document)[0]
    assert r"{\left(\text{ln}\,X_{\text{1}}\right)}^{2}" in source
    assert r"(ln \textit{A})\textsuperscript{2}" in source
    assert "(ln <i>A</i>)<sup>2</sup>" in html.render(document).decode()
    body = docx.Document(io.BytesIO(word.render(document))).element
    assert body.xpath("//m:sSup[.//m:sSub]/m:sup//m:t/text()") == ["2"]
    assert body.xpath("//w:tc//w:r[w:rPr/w:vertAlign/@w:val='superscript']/w:t/text()") == ["2"]


@pytest.mark.parametrize(
    ("values", "digits", "texts"),
    [
        ([12.345, -1.2345, 0, None], None, ["12.35", "−1.23", "0.00", "None"]),
        ([-42.352892, 0.018999, 8.08e-5], None, ["−42.35", "0.01900", "8.080E−5"]),
        ([9.9996, 1.5], 4, ["10.00", "1.50"]),
        ([123456.7, 23456.7], 3, ["123457", "23457"]),
        ([0.52, 0.052], 2, ["0.52", "0.052"]),
    ],
)
def test_a_column_has_its_digits_alike(values, digits, texts):
    assert [str(numbers.column_format(values, digits)(value)) for value in values] == texts
