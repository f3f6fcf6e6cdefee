"""How GET DATA splits the lines of a text file, by its /DELIMITERS and /QUALIFIER."""

import re
from dataclasses import dataclass
from functools import cached_property

_SEPARATORS = (",", ";", "|", "\t")


@dataclass(frozen=True)
class Dialect:
    delimiters: str
    """Each of these characters ends a field."""
    qualifier: str
    """The character that may enclose a field, and stands twice for itself inside one.

    Where the script names none, double quotes still enclose a field, though not past the end of a line.
    """
    joins_spaces: bool
    """Whether spaces that are delimiters count once, together with any other delimiter among them."""

    @property
    def separator(self) -> str:
        """What stands between the cells that `as_csv` gives."""
        return self.delimiters if self.delimiters in _SEPARATORS else ","

    @property
    def _mark(self) -> str:
        return self.qualifier or '"'

    def as_csv(self, lines: bytes) -> bytes:
        """The same fields on the same lines, written so that any reader of CSV finds just those."""
        text = lines.decode()
        if self.delimiters == self.separator:
            marks = "" if self.qualifier == '"' else f'"{self.qualifier}'
            if text[:1] != " " and not any(odd in text for odd in (*marks, "\n ", f"{self.separator} ")):
                return lines
        if " " in self.delimiters and self.joins_spaces:
            text = re.sub(r"^ +|(?<! ) +(?=\r?$)", "", text, flags=re.MULTILINE)
        return self._field.sub(self._quoted, text).encode()

    @cached_property
    def _field(self) -> re.Pattern[str]:
        ends, mark = re.escape(self.delimiters), re.escape(self._mark)
        stops = mark if self.qualifier else rf"{mark}\r\n"
        gap = f"[{ends}]"
        if " " in self.delimiters and self.joins_spaces:
            gap = f" *+[{ends}] *| +"
        enclosed = f"{mark}(?P<enclosed>(?:[^{stops}]|{mark}{mark})*+){mark} *?"
        return re.compile(rf"(?:{enclosed}|(?P<bare>[^{ends}\r\n]*+))(?:(?P<end>\r?\n|\r)|{gap})")

    def _quoted(self, match: re.Match[str]) -> str:
        field = match["bare"] or (match["enclosed"] or "").replace(self._mark * 2, self._mark)
        return (field and '"' + field.replace('"', '""') + '"') + (match["end"] or self.separator)
