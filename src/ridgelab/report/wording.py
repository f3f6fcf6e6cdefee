"""From a finding to its sentence: its templates are translated, and each place is filled in its style."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from string import Formatter
from typing import Any, TypeVar

from ridgelab.common.i18n import _, comma
from ridgelab.findings import Finding
from ridgelab.findings.phrases import (
    MAX_LISTED,
    Combination,
    Digits,
    FirstFew,
    InFormula,
    MethodName,
    Phrase,
    Sentences,
    Styled,
    Styling,
)
from ridgelab.model.formula.tree import quoted
from ridgelab.report.document import MINUS, Bullets
from ridgelab.report.method_names import TEST_NAMES, family_name, method_name, scheme_name
from ridgelab.report.numbers import brief, count, k_value, p_clause, percent, r_squared
from ridgelab.report.phrases import Names, joined, listed

F = TypeVar("F", bound=Finding)

MAX_ALIKE = 12
"""A report words this many findings of one kind, and counts the rest."""

_on_page = ContextVar("on_page", default=False)


@contextmanager
def page_wording() -> Iterator[None]:
    """Within the block, or the function that it decorates, findings speak of the web page's controls."""
    token = _on_page.set(True)
    try:
        yield
    finally:
        _on_page.reset(token)


def of_kind(findings: Iterable[Finding], *kinds: type[F]) -> list[F]:
    return [finding for finding in findings if isinstance(finding, kinds)]


def first(findings: Iterable[Finding], kind: type[F]) -> F | None:
    return next(iter(of_kind(findings, kind)), None)


def sentence(finding: Finding, names: Names, part: Sentences | None = None) -> str:
    """All that the finding says, or the `part` that one of its methods gives."""
    if part is None:
        part = finding.sentences_on_page() if _on_page.get() else finding.sentences()
    filler = _Filler(finding, names)
    return joined(*(filler.filled(Phrase(each) if isinstance(each, str) else each) for each in part))


def worded(findings: Iterable[Finding], names: Names, limit: int = MAX_ALIKE) -> list[str]:
    """The findings of each code in one sentence, or else in a sentence each, up to `limit` of them."""
    by_code: dict[str, list[Finding]] = {}
    for finding in findings:
        by_code.setdefault(finding.code, []).append(finding)
    return [text for alike in by_code.values() for text in _alike(alike, names, limit)]


def _alike(findings: Sequence[Finding], names: Names, limit: int) -> list[str]:
    for_all = list(findings[0].sentences_for_all(findings)) if len(findings) > 1 else []
    if for_all:
        return [sentence(findings[0], names, for_all)]
    found = [sentence(finding, names) for finding in findings[:limit]]
    if rest := len(findings[limit:]):
        found.append(_("Further findings of this kind: {count}.", count=rest))
    return found


def bullets(findings: Iterable[Finding], names: Names) -> list[Bullets]:
    """The findings as a list, or no block at all if there are none."""
    return [Bullets(items)] if (items := worded(findings, names)) else []


def group_name(group: Mapping[str, object]) -> str:
    """As in "sex = 1 and region = North"."""
    return listed([f"{name} = {value}" for name, value in group.items()])


_STYLES: dict[Styling, Callable[[Any], object]] = {
    "scheme": scheme_name,
    "family": family_name,
    "test": lambda test: _(TEST_NAMES[test]),
    "k": k_value,
    "p": p_clause,
    "count": count,
    "percent": percent,
    "whole_percent": lambda share: percent(share, 0),
    "r_squared": r_squared,
    "correlation": lambda r: r_squared(r, 3),
    "proportion": lambda share: f"{share:.2f}",
}


class _Filler:
    """Fills the places of one finding's phrases."""

    def __init__(self, finding: Finding, names: Names) -> None:
        self.finding, self.names = finding, names

    def filled(self, phrase: Phrase) -> str:
        places = {place for _text, place, *_format in Formatter().parse(phrase.template) if place}
        values = {place: self.attribute(place) for place in places - phrase.values.keys()} | phrase.values
        return _(phrase.template, **{place: self.shown(value) for place, value in values.items()})

    def attribute(self, name: str) -> object:
        value = getattr(self.finding, name)
        style = self.finding.style_of(name)
        if style == "rows":
            return _rows(value, getattr(self.finding, "count", len(value)))
        return Styled(value, style) if style else value

    def shown(self, value: object, style: Styling | None = None) -> object:
        match value:
            case Phrase():
                return self.filled(value)
            case Styled():
                return self.shown(value.value, value.style)
            case FirstFew():
                return listed([self.shown(item, style) for item in value.items[:MAX_LISTED]], value.total)
            case list() | tuple():
                return self.shown(FirstFew(value, len(value)), style)
            case dict():
                return group_name({name: self.shown(item, style) for name, item in value.items()})
            case MethodName():
                return method_name(value.method, value.k)
            case InFormula():
                return " + ".join(value.pattern.format(quoted(column)) for column in value.columns)
            case Combination():
                return _combination(value.constant, value.coefficients)
        return self.styled(value, style)

    def styled(self, value: Any, style: Styling | None) -> object:
        if style is None:
            return brief(value) if isinstance(value, float) else value
        if isinstance(style, Digits):
            return brief(value, style)
        return self.names(value) if style == "term" else _STYLES[style](value)


def _rows(rows: list[int], total: int) -> str:
    """As in "row 4" or "rows 4, 7 and 9"."""
    if total == 1:
        return _("row {row}", row=rows[0])
    if rest := total - len(shown := rows[:MAX_LISTED]):
        return _("rows {rows} and {count} more", rows=comma().join(map(str, shown)), count=rest)
    return _("rows {rows}", rows=listed(rows))


def _combination(constant: float, coefficients: dict[str, float]) -> str:
    parts = [(constant, _size(constant))] if constant else []
    for term, value in list(coefficients.items())[:MAX_LISTED]:
        parts.append((value, term if _size(value) == "1" else f"{_size(value)}·{term}"))
    text = "".join(f" {MINUS if value < 0 else '+'} {part}" for value, part in parts)[3:]
    return (MINUS if parts and parts[0][0] < 0 else "") + text + (" + …" * (len(coefficients) > MAX_LISTED))


def _size(value: float) -> str:
    return str(brief(abs(value), digits=6))
