"""What a model is, apart from its data."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from ridgelab.common import lists
from ridgelab.model.formula.definitions import by_name


@dataclass(frozen=True)
class Spec:
    """A formula and the keywords of `Model`, as the user gave them. None means that one was not given."""

    formula: str
    weights: str | None = None
    """The column of inverse variances."""
    frequencies: str | None = None
    """The column of counts, or "none" to pass over the file's own."""
    time: str | None = None
    """The column of years or dates, or "rows" for their order, or "none" for independent rows."""
    group: str | None = None
    """The column of a panel's units or of clusters, or "none"."""
    where: str | None = None
    """The condition that the rows must meet."""
    family: str | None = None
    """How the response depends on the terms. Least squares is "gaussian"."""
    define: Mapping[str, str] | None = field(default=None, hash=False)
    """The calculation of each variable that the user has named."""
    event: str | float | None = None
    """The value of a yes or a no whose probability is modelled."""
    absorb: str | tuple[str, ...] | None = None
    """The columns, or products of columns, whose effects are absorbed, or "none"."""
    cluster: str | None = None
    """The column by which errors and verdicts are clustered."""
    implied: tuple[str, ...] | None = field(default=None, compare=False)
    """What `absorb` was set to by default, where the user did not give it. It is no keyword."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "define", by_name(self.define))
        if self.absorb is not None and not isinstance(self.absorb, str):
            object.__setattr__(self, "absorb", tuple(map(str, lists.items(self.absorb))) or "none")

    @property
    def keywords(self) -> dict[str, Any]:
        """The keywords that were given."""
        return {name: value for name in KEYWORDS if (value := getattr(self, name)) is not None}

    @property
    def absorbs_by_default(self) -> bool:
        return self.absorb in (None, self.implied)

    @property
    def mentions(self) -> str:
        """Text that names the columns which the model uses, as `open_source` takes it."""
        return " ".join([self.formula, *self.define.values()]) if self.define else self.formula

    def updated(self, **keywords: Any) -> "Spec":
        """With those of these keywords that are not None."""
        return replace(self, **{name: value for name, value in keywords.items() if value is not None})

    def narrowed(self, where: str | None) -> "Spec":
        """On the rows that also meet this condition."""
        both = self.where is not None and where is not None
        return self.updated(where=f"({self.where}) & ({where})" if both else where)


KEYWORDS = tuple(each.name for each in fields(Spec) if each.name not in ("formula", "implied"))
