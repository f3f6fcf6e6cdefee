"""Word and Excel files, read back by other libraries."""

import io
import zipfile

import docx
import numpy as np
import openpyxl
import pytest
from documents import AWKWARD, EAST_ASIAN, THIRD, coefficients, matrix, sample
from PIL import Image

from ridgelab.common.errors import LimitError
from ridgelab.report import numbers
from ridgelab.report.document import BatchedRows, Column, Document, Paragraph, Table
from ridgelab.report.render import excel, word

# The order of children in ECMA-376, which Word insists on and other readers do not.
SCHEMA_ORDER = {
    "w:pPr": "pStyle keepNext keepLines pageBreakBefore numPr tabs spacing ind jc",
    "w:tblPr": "tblStyle tblW jc tblBorders tblLayout tblCellMar",
    "w:tcPr": "tcW gridSpan tcBorders vAlign",
}


def opened(document):
    return docx.Document(io.BytesIO(word.render(document)))


def workbook(document):
    return b"".join(excel.render(document))


def tags(parent):
    return [child.tag.rpartition("}")[2] for child in parent]


@pytest.fixture(scope="module")
def report():
    return opened(sample([*AWKWARD, "bell\x07"], extra=[matrix(3, 25)]))


def test_word_shows_names_as_typed(report):
    assert [row.cells[0].text for row in report.tables[0].rows[2:]] == [*AWKWARD, "bell\ufffd"]
    assert set(AWKWARD) <= {each.text for each in report.paragraphs if each.style.name == "Body Text"}
    assert set(AWKWARD) <= set(report.element.xpath("//m:oMath//m:t/text()"))


def test_tables_have_three_lines_and_fit_the_page(report):
    section = report.sections[0]
    for table in report.tables:
        assert tags(table._tbl.xpath("w:tblPr/w:tblBorders")[0]) == ["top", "bottom"]
        assert table._tbl.xpath("w:tr[w:trPr/w:tblHeader]//w:tcBorders/w:bottom")
        assert not table._tbl.xpath("w:tr[not(w:trPr/w:tblHeader)]//w:tcBorders")
        assert sum(each.width for each in table.columns) <= section.page_width - 2 * section.left_margin
    assert sum(len(table.columns) - 1 for table in report.tables[1:]) == 25


def test_captions_and_equations_are_native(report):
    fields = [text.split()[1] for text in report.element.xpath("//w:instrText/text()") if "SEQ" in text]
    assert fields == ["Table", "Equation", "Equation", "Figure", "Table"]
    assert all(report.element.xpath(f"//m:oMath//m:{part}") for part in ("f", "rad", "sSup", "acc", "func"))


def test_figures_are_placed_at_300_dpi(report):
    (shape,) = report.inline_shapes
    (part,) = report.part.package.image_parts
    assert Image.open(io.BytesIO(part.blob)).width / shape.width.inches == pytest.approx(300, abs=0.5)


def test_xml_follows_the_schema_and_styles_exist(report):
    for tag, order in SCHEMA_ORDER.items():
        for properties in report.element.xpath(f"//{tag}"):
            assert tags(properties) == sorted(tags(properties), key=order.split().index)
    defined = report.styles.element.xpath("w:style/@w:styleId")
    assert len(defined) == len(set(defined))
    assert set(report.element.xpath("//w:pStyle/@w:val | //w:tblStyle/@w:val")) <= set(defined)
    assert set(report.styles.element.xpath("//w:link/@w:val | //w:basedOn/@w:val")) <= set(defined)


@pytest.mark.parametrize(("lang", "font"), [("zh", "SimSun"), ("ja", "MS Mincho")])
def test_east_asian_font_follows_the_language(lang, font):
    styles = opened(sample(EAST_ASIAN, lang, charts=())).styles.element
    assert styles.xpath("w:docDefaults//w:rFonts/@w:eastAsia") == [font]


def test_excel_keeps_every_digit_and_makes_no_formula():
    names = [*AWKWARD, "{=1+1}", "<r>&</r>", "http://example.invalid", "007"]
    content = workbook(Document("=A1", "en", [coefficients(names), coefficients(["a/b:[c]?" * 9])]))
    book = openpyxl.load_workbook(io.BytesIO(content))
    assert [name[:7] for name in book.sheetnames] == ["Table 1", "Table 2", "Notes"]
    rows = list(book.worksheets[0].iter_rows(min_row=4, max_row=3 + len(names)))
    assert [row[0].value for row in rows] == names
    assert [row[1].value for row in rows[:2]] == [THIRD, -0.0077794]
    assert rows[1][1].number_format == r"0.000000\*\*"
    assert rows[3][3].value == 0.3**13
    archive = zipfile.ZipFile(io.BytesIO(content))
    assert not any(
        b"<f>" in archive.read(name) or b"<hyperlink" in archive.read(name) for name in archive.namelist()
    )


def test_a_group_title_is_centred_over_its_own_columns_alone():
    table = Table("T", [Column("a"), Column("b", "G"), Column("c", "G"), Column("d")], [list("wxyz")])
    sheet = openpyxl.load_workbook(io.BytesIO(workbook(Document("T", "en", [table])))).worksheets[0]
    assert [cell.alignment.horizontal for cell in sheet[2]] == [None, *["centerContinuous"] * 2, None]


def test_word_keeps_a_lead_with_what_follows_and_notes_with_their_table():
    table = Table("T", [Column("a")], [["x"]], ["One.", "Two."])
    paragraphs = opened(Document("T", "en", [Paragraph("It is:"), table])).paragraphs
    kept = {each.text: each.paragraph_format.keep_with_next for each in paragraphs}
    assert (kept["It is:"], kept["One."], kept["Two."]) == (True, True, None)


def test_excel_refuses_more_rows_than_a_sheet_holds():
    with pytest.raises(LimitError, match=r"\.csv"):
        workbook(Document("T", "en", [Table("Long", [Column("a")], [["x"]] * 2**20)]))


def test_a_long_table_keeps_numbers_codes_and_text_apart():
    class Rows(BatchedRows):
        shows = (
            numbers.estimate,
            lambda text: numbers.number(float(text)) if text in ("1", "-2") else text,
            str,
        )

        def __len__(self):
            return 4

        def batches(self):
            yield [np.array([1 / 7, np.nan]), ["007", "-2"], ["12", "=1+1"]]
            yield [np.array([np.inf, 123456789012.0]), ["<r>&</r>", None], ["a", "b"]]

    content = workbook(Document("T", "en", [Table("T", [Column("a")] * 3, Rows(), ["A note."])]))
    sheet = openpyxl.load_workbook(io.BytesIO(content)).worksheets[0]
    assert list(sheet.values)[2:] == [
        (1 / 7, "007", "12"),
        (None, -2, "=1+1"),
        ("∞", "<r>&</r>", "a"),
        (123456789012, None, "b"),
        ("A note.", None, None),
    ]
    assert (sheet["A3"].number_format, sheet["C4"].data_type) == ("0.0000", "s")
    assert [cell.border.bottom.style for cell in sheet[6]] == ["medium"] * 3
