"""Reports that are pasted into one thesis, notebook or page."""

import io
import re
import subprocess
import sys
from pathlib import Path

import docx
import pytest
from documents import matrix, trace

from ridgelab.common.i18n import language
from ridgelab.report.citations import cite
from ridgelab.report.document import Column, Document, Figure, Heading, Paragraph, References, Table
from ridgelab.report.render import html, latex, word


def citing(cell="a", lang="en", extra=()):
    table = Table("T", [Column("c")], [[cell]])
    with language(lang):
        return Document("T", lang, [Heading("H"), Paragraph(cite(table)), table, *extra])


def picture(*names):
    return Figure("trace", "Trace", lambda: trace(names))


def body(document):
    return docx.Document(io.BytesIO(word.render(document))).element


def in_word(document):
    made = body(document)
    return made.xpath("//w:bookmarkStart/@w:name"), re.findall(r"REF (\S+)", made.xml)


def in_latex(document):
    source = latex.render(document)[0]
    return re.findall(r"\\label{(.*?)}", source), re.findall(r"\\ref{(.*?)}", source)


def in_fragment(document):
    page = html.fragment(document)
    return re.findall(' id="(.*?)"', page), re.findall(r'(?:href="|url\()#([^")]*)', page)


@pytest.mark.parametrize("names_in", [in_word, in_latex, in_fragment])
def test_two_reports_share_no_name_though_they_differ_in_one_cell(names_in):
    (names, cited), (others, _) = names_in(citing(extra=[picture("x")])), names_in(citing("b"))
    assert len(set(names)) == len(names) > 1
    assert cited and set(cited) <= set(names)
    assert set(names).isdisjoint(others)
    assert names_in(citing("b"))[0] == others


def test_a_reports_names_are_the_same_in_another_process():
    code = "from test_pasting import *; print(in_latex(citing())[0][0])"
    here = Path(__file__).parent
    setup = f"import sys; sys.path[:0] = {[str(here), str(here.parent)]!r}; "
    printed = subprocess.run([sys.executable, "-c", setup + code], capture_output=True, text=True, check=True)
    assert printed.stdout.split() == in_latex(citing())[0]


def test_pictures_under_the_same_words_keep_their_parts_apart():
    first, second = picture("x"), picture("x", "z")
    one, other = (set(in_fragment(Document("T", "en", [each]))[1]) for each in (first, second))
    assert one and one.isdisjoint(other)


@pytest.mark.parametrize(
    ("lang", "label"), [("en", "Table 2 (continued)"), ("zh", "表 2（续）"), ("ja", "表2（続き）")]
)
def test_a_continued_table_takes_its_number_from_the_first_part(lang, label):
    made = body(citing(lang=lang, extra=[matrix(2, 25)]))
    _, first, second, *_ = made.xpath("//w:p[w:pPr/w:pStyle/@w:val='TableCaption']")
    (name,) = first.xpath("w:bookmarkStart/@w:name")
    assert re.fullmatch("_Ref[0-9]{1,36}", name)
    assert second.text == f"{label}  Matrix"
    assert second.xpath(".//w:instrText/text()")[0].split()[:2] == ["REF", name]


@pytest.mark.parametrize(
    ("lang", "block", "hinted"),
    [
        ("zh", Paragraph("变量“x1”与‘收入’——见①……1978—1993 年"), "“”‘’——①……—"),
        ("zh", Paragraph("Durbin–Watson 检验，χ² = 2·x1 × β，O’Brien 与约翰·史密斯"), "·"),
        ("ja", Heading("係数…※"), "…※"),
        ("zh", Table("“甲”", [Column("“乙”")], [["“丙”"]], ["“丁”"]), "“”" * 4),
        ("zh", References(["Hoerl’s “Ridge regression” — a review"]), ""),
        ("en", Paragraph("The variable “收入” — as typed"), ""),
        ("en", Table("T", [Column("c")], [["所谓“收入”"]]), "“”"),
    ],
)
def test_east_asian_punctuation_alone_is_hinted(lang, block, hinted):
    made = body(Document("T", lang, [block]))
    assert "".join(made.xpath("//w:r[w:rPr/w:rFonts/@w:hint='eastAsia']/w:t/text()")) == hinted
    if isinstance(block, Paragraph):
        assert made.xpath("//w:p")[1].text == block.text
