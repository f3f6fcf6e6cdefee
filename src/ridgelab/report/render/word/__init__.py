"""A document as a Word file, in which every look comes from a named style of styles.xml."""

import io
from importlib import resources
from string import Template

import docx
from docx.document import Document as WordFile
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from docx.shared import Twips

from ridgelab.common.i18n import language
from ridgelab.report import document as doc
from ridgelab.report.citations import Citation
from ridgelab.report.document import Block, Document, Figure
from ridgelab.report.render import pages
from ridgelab.report.render.text import leads_in, printable
from ridgelab.report.render.word import equations, grids, xml
from ridgelab.report.render.word.xml import Element, element, paragraph, prose, runs

_CHINESE = {"body_font": "SimSun", "heading_font": "SimHei", "language": "zh-CN"}
_JAPANESE = {"body_font": "MS Mincho", "heading_font": "MS Gothic", "language": "ja-JP"}
_SETTINGS: dict[str, dict[str, object]] = {
    "en": {**_CHINESE, "size": 20, "leading": 256, "indent": 0, "align": "left"},
    "zh": {**_CHINESE, "size": 21, "leading": 310, "indent": 420, "align": "both"},
    "ja": {**_JAPANESE, "size": 21, "leading": 310, "indent": 210, "align": "both"},
}
_LONGEST_PROPERTY = 255
_SECTIONS = 100
"""The id of the list that numbers the headings."""


def render(document: Document) -> bytes:
    file = docx.Document()
    _set_styles(file, document.lang)
    _set_numbering(file)
    _set_page(file)
    _set_properties(file, document)
    end = file.element.body.sectPr
    with language(document.lang):
        end.addprevious(paragraph("Title", *runs(document.title)))
        report, numbered = pages.to_paste(document, counters=True)
        for number, block in numbered:
            for made in _block(block, number, report, file, document.lang):
                end.addprevious(made)
    content = io.BytesIO()
    file.save(content)
    return content.getvalue()


def _block(block: Block, number: int, report: str, file: WordFile, lang: str) -> list[Element]:
    match block:
        case doc.Heading(text, level, role):
            page = element("w:pageBreakBefore") if role == "appendix" else None
            counter = element("w:numPr", element("w:ilvl", val=level - 1), element("w:numId", val=_SECTIONS))
            properties = (counter if role == "section" else page,)
            return [paragraph(f"Heading{level}", *runs(text), properties=properties)]
        case doc.Paragraph(text):
            keep = element("w:keepNext") if leads_in(text) else None
            return [paragraph("BodyText", *prose(text), properties=(keep,))]
        case doc.Bullets(items):
            return [paragraph("ListBullet", *prose(item)) for item in items]
        case doc.References(items):
            return [paragraph("Bibliography", *runs(item)) for item in items]
        case doc.AuthorNotes(items):
            title, lead = pages.notes_heading()
            first = paragraph(
                "AuthorNote", *runs(title, bold=True), properties=(element("w:pageBreakBefore"),)
            )
            notes = [
                paragraph("AuthorNote", *prose(text)) for text in (lead, *(f"• {item}" for item in items))
            ]
            return [first, *notes] if items else []
        case doc.Code(text):
            return [paragraph("Code", *runs(line)) for line in text.splitlines()]
        case doc.Table():
            return grids.blocks(block, Citation("table", number, report))
        case doc.Equation():
            return equations.paragraphs(block, number)
        case doc.Figure(caption=caption):
            return [_picture(block, file, lang), xml.caption(Citation("figure", number, report), caption)]


def _picture(figure: Figure, file: WordFile, lang: str) -> Element:
    from ridgelab.report.render import figures

    inline = file.part.new_pic_inline(io.BytesIO(figures.picture(figure, lang, ".png")))
    inline.docPr.set("descr", printable(figure.caption))
    return paragraph("Figure", element("w:r", element("w:drawing", inline)))


def _set_styles(file: WordFile, lang: str) -> None:
    template = Template((resources.files(__name__) / "styles.xml").read_text(encoding="utf-8"))
    defaults, *styles = parse_xml(
        template.substitute(_SETTINGS[lang], middle=xml.TEXT_WIDTH // 2, right=xml.TEXT_WIDTH)
    )
    sheet = file.styles.element
    sheet.replace(sheet.find(qn("w:docDefaults")), defaults)
    replaced = {style.styleId for style in styles}
    for old in sheet.findall(qn("w:style")):
        link = old.find(qn("w:link"))
        if old.styleId in replaced or (link is not None and link.get(qn("w:val")) in replaced):
            sheet.remove(old)
    sheet.extend(styles)


def _set_numbering(file: WordFile) -> None:
    levels = (
        element(
            "w:lvl",
            element("w:start", val=1),
            element("w:numFmt", val="decimal"),
            element("w:suff", val="nothing"),
            element("w:lvlText", val=f"{pattern}  "),
            ilvl=level,
        )
        for level, pattern in enumerate(("%1", "%1.%2"))
    )
    lists = file.part.numbering_part.element
    kind = element("w:multiLevelType", val="multilevel")
    lists.find(qn("w:num")).addprevious(element("w:abstractNum", kind, *levels, abstractNumId=_SECTIONS))
    lists.append(element("w:num", element("w:abstractNumId", val=_SECTIONS), numId=_SECTIONS))


def _set_page(file: WordFile) -> None:
    section = file.sections[0]
    section.page_width, section.page_height = Twips(xml.PAGE_WIDTH), Twips(xml.PAGE_HEIGHT)
    section.left_margin = section.right_margin = Twips(xml.MARGIN)
    section.top_margin = section.bottom_margin = Twips(xml.END_MARGIN)
    section.footer_distance = Twips(xml.END_MARGIN // 2)
    section.footer.paragraphs[0]._p.extend(xml.field("PAGE", 1))
    # python-docx starts from a Word 2010 file, which later versions would open in compatibility mode.
    for setting in file.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")


def _set_properties(file: WordFile, document: Document) -> None:
    properties = file.core_properties
    properties.title = printable(document.title)[:_LONGEST_PROPERTY]
    properties.language = document.lang
    properties.author = properties.comments = ""
