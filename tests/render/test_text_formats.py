"""The terminal, CSV and Markdown."""

import csv
import io
import re
import unicodedata

import pytest
from documents import AWKWARD, EAST_ASIAN, THIRD, coefficients, matrix, sample
from markdown_it import MarkdownIt

from ridgelab.report.document import Column, Document, Paragraph, Table
from ridgelab.report.render import html, markdown, terminal
from ridgelab.report.render.csv import render as csv_parts


def render_csv(document):
    return b"".join(csv_parts(document))


def columns(line):
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in line)


def test_points_line_up_after_wide_names():
    lines = terminal.render(Document("T", "en", [coefficients([*EAST_ASIAN, "x"])])).splitlines()
    rows = [line for line in lines if re.search(r"\d\.500", line)]
    assert len(rows) == 4
    assert len({columns(row[: row.index(".")]) for row in rows}) == 1


@pytest.mark.parametrize("room", [30, 47, 80])
def test_a_wide_table_is_split_without_losing_a_digit(room):
    table = matrix(3, 25)
    text = terminal.render(Document("T", "en", [table, Paragraph("岭回归，" * 40)]), room)
    assert max(map(columns, text.splitlines())) <= room
    shown = re.findall(r"-?\d+\.\d+", text)
    assert sorted(shown) == sorted(cell.text.replace("−", "-") for row in table.rows for cell in row[1:])
    assert text.count("A note.") == 1


def test_a_split_triangle_repeats_no_empty_rows():
    rows = [[f"row{row}", *("x" * 12 if column <= row else None for column in range(4))] for row in range(4)]
    text = terminal.render(Document("T", "en", [Table("T", [Column("")] * 5, rows)]), 35)
    assert [text.count(f"row{row}") for row in range(4)] == [1, 1, 2, 2]


def test_terminal_shows_names_as_typed_and_obeys_none():
    text = terminal.render(sample([*AWKWARD, "a\x1b[2Jb\x9b\r\u202e"], charts=[lambda names: 1 / 0]))
    assert all(name in text for name in AWKWARD)
    assert not re.search("[\x1b\x9b\r\u202e]", text)


def test_pages_stop_at_the_preview_and_csv_does_not():
    document = Document("T", "en", [matrix(1200, 1)])
    text = terminal.render(document)
    assert "row 999" in text
    assert "row 1000" not in text
    assert "The first 1000 of 1200 rows." in text
    assert len(render_csv(document).splitlines()) == 1201


def test_csv_is_exact_and_holds_no_formula():
    content = render_csv(Document("T", "en", [coefficients([*AWKWARD, " @x", "-a", *EAST_ASIAN])]))
    assert content.startswith(b"\xef\xbb\xbf")
    header, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig")))
    assert header[1] == "Unstandardized coefficients: B"
    assert [row[0] for row in rows] == ["'=1+1", *AWKWARD[1:], "' @x", "'-a", *EAST_ASIAN]
    assert [float(row[1]) for row in rows[:2]] == [THIRD, -0.0077794]


def test_markdown_reads_back_as_the_same_text():
    names = [*AWKWARD, "1. first", "2024) x", "# x", "- x", "[a](b)", "&amp;", "`x`", "<1@a.b>", "p < 0.001"]
    source, files = markdown.render(sample(names))
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(source)
    inlines = [token.children for token in tokens if token.type == "inline"]
    texts = [children[0].content for children in inlines if len(children) == 1]
    assert all(texts.count(name) >= 3 for name in names)  # A paragraph, a bullet and a cell.
    children = [child for each in inlines for child in each]
    assert not {child.type for child in children} & {"html_inline", "link_open", "em_open", "code_inline"}
    assert [child.attrs["src"] for child in children if child.type == "image"] == list(files)


@pytest.mark.parametrize(
    "text", ["a b " * 9 + "(p < 0.001), and p = 0.030.", "很" * 18 + "（p < 0.001），p = 0.030。"]
)
def test_no_line_breaks_inside_a_p_value(text):
    document = Document("T", "en", [Paragraph(text)])
    for room in range(30, 70):
        assert re.search(r"p < 0\.001.*p = 0\.030", terminal.render(document, room), re.DOTALL)
    assert "p\u00a0&lt;\u00a00.001" in html.render(document).decode()
