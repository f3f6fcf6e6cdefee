"""Which cells a workbook shows as percentages. It stores 30% as 0.3, like the 0.3 that may mean 0.3%."""

import re
import zipfile
from collections.abc import Iterator
from xml.parsers import expat

from ridgelab.data import Origin

_BUILT_IN = {"9", "10"}
_LITERAL = re.compile(r'"[^"]*"|\\.')


def percent_cells(origin: Origin) -> set[tuple[int, float]] | None:
    """The row and value of each, in an xlsx file that has been opened and so is within the limits.

    None for any other workbook, whose formats are not read.
    """
    if origin.format != "xlsx" or not origin.paths or not origin.paths[0].is_file():
        return None if origin.format in ("xls", "xlsx") else set()
    from ridgelab.data.archives import sheet_members

    with zipfile.ZipFile(origin.paths[0]) as archive:
        try:
            styles, found, line, shown = _percent_styles(archive), set(), 0, False
            for tag, attributes, text in _tags(archive, sheet_members(archive)[origin.sheet or ""]):
                if tag == "row":
                    line = int(attributes.get("r", line + 1))
                elif tag == "c":
                    shown = attributes.get("t", "n") == "n" and int(attributes.get("s", 0)) in styles
                elif tag == "v" and text and shown:
                    found.add((line, float("".join(text))))
        except (KeyError, ValueError, expat.ExpatError):
            return None  # A doubtful number is then refused, as in a text file.
    return found


def _percent_styles(archive: zipfile.ZipFile) -> set[int]:
    formats, styles, section = set(_BUILT_IN), [], ""
    for tag, attributes, _text in _tags(archive, "xl/styles.xml"):
        if tag in ("cellStyleXfs", "cellXfs", "dxfs"):
            section = tag
        elif tag == "numFmt" and not section and "%" in _LITERAL.sub("", attributes["formatCode"]):
            formats.add(attributes["numFmtId"])
        elif tag == "xf" and section == "cellXfs":
            styles.append(attributes.get("numFmtId"))
    return {index for index, each in enumerate(styles) if each in formats}


def _tags(archive: zipfile.ZipFile, member: str) -> Iterator[tuple[str, dict[str, str], list[str]]]:
    """Each opening tag without its prefix, with its attributes and the text that follows it."""
    tags: list[tuple[str, dict[str, str], list[str]]] = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda tag, found: tags.append(
        (tag.split(":")[-1], {name.split(":")[-1]: value for name, value in found.items()}, [])
    )
    parser.CharacterDataHandler = lambda text: tags[-1][2].append(text)
    with archive.open(member) as stream:
        while chunk := stream.read(2**16):
            parser.Parse(chunk)
            yield from tags[:-1]
            del tags[:-1]
    yield from tags
