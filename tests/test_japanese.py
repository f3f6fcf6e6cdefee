"""What is particular to Japanese prose."""

from importlib import resources

from babel.messages.pofile import read_po

from ridgelab.report.render.text import leads_in


def test_a_sentence_that_introduces_a_block_stays_on_its_page():
    with (resources.files("ridgelab") / "locale" / "ja.po").open("rb") as file:
        leads = [entry.string for entry in read_po(file) if leads_in(entry.id)]
    assert leads
    assert [text for text in leads if not leads_in(text)] == []
