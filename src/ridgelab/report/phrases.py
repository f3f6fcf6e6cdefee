"""The names of terms, lists and paragraphs, as the current language writes them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ridgelab.common.i18n import _, comma, current_language
from ridgelab.common.units import split_unit
from ridgelab.findings.phrases import MAX_LISTED
from ridgelab.model.formula import INTERCEPT
from ridgelab.report.document import Paragraph
from ridgelab.report.numbers import in_percent


def listed(items: Sequence[object], total: int | None = None) -> str:
    """The `items` as in "a, b and c". `total` is their full number, if only the first are given."""
    shown = [str(item) for item in items[:MAX_LISTED]]
    if rest := (len(items) if total is None else total) - len(shown):
        return _("{items} and {count} more", items=comma().join(shown), count=rest)
    if len(shown) < 2:
        return "".join(shown)
    return _("{items} and {last}", items=comma().join(shown[:-1]), last=shown[-1])


def joined(*sentences: str | None) -> str:
    """The sentences one after another, without the empty ones."""
    return (" " if current_language() == "en" else "").join(filter(None, sentences))


def paragraph(*sentences: str | None) -> list[Paragraph]:
    """A paragraph, or no block at all if there is nothing to say."""
    return [Paragraph(text)] if (text := joined(*sentences)) else []


def bracketed(text: object, aside: object) -> str:
    """`text`, and then `aside` in the language's own brackets."""
    return _("{term} ({value})", term=text, value=aside)


def r_squared_title(absorbed: object) -> str:
    """For the R² that is of what any `absorbed` effects leave."""
    return _("Within R²") if absorbed else "R²"


def confidence_title(level: float) -> str:
    return _("{level}% confidence interval", level=in_percent(level))


def without_units(labels: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    """Brackets that tell two variables apart hold no unit, and a label that two share names neither."""
    uses = Counter(labels.values())
    found = {name: split_unit(label) for name, label in labels.items()}
    stems = Counter(stem for stem, _unit in found.values())
    return {
        name: (stem, unit) if stems[stem] == 1 else (labels[name] if uses[labels[name]] == 1 else name, "")
        for name, (stem, unit) in found.items()
    }


def with_unit(value: object, unit: str) -> str:
    if unit in ("%", "％"):
        return f"{value}%"
    if not unit:
        return str(value)
    return _("{value} {unit}", value=value, unit=f"× {unit}" if unit[:1].isdigit() else unit)


@dataclass(frozen=True)
class Names:
    """How terms are called, given the file's variable `labels`."""

    labels: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, term: str) -> str:
        """In a sentence."""
        return _("the constant") if term == INTERCEPT else self.drawn(term)

    def cell(self, term: str) -> str:
        """At the head of a row. The name follows the label, because equations and commands use it."""
        label = self.labels.get(term) or term
        return self.short(term) if label == term else _("{label} ({name})", label=label, name=term)

    def short(self, term: str) -> str:
        """At the head of a column, where a label would not fit."""
        return _("(Constant)") if term == INTERCEPT else term

    def drawn(self, term: str) -> str:
        """In a figure or a title: the label alone, unless another variable has the same."""
        label = self.labels.get(term)
        return label if label and self._uses[label] == 1 else self.cell(term)

    def listed(self, terms: Sequence[str]) -> str:
        return listed([self(term) for term in terms[:MAX_LISTED]], len(terms))

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(self.labels.values())
