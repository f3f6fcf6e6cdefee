"""What every result can do: turn into JSON, print, display in a notebook, draw, and save."""

import dataclasses
import math
import os
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

import numpy as np

from ridgelab.findings import Finding

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plain(value: Any) -> Any:
    """`value` as strict JSON data. Records become objects, and NaN and infinities become null."""
    if isinstance(value, float):
        return float(value) + 0.0 if math.isfinite(value) else None  # Adding 0 turns -0.0 into 0.0.
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, Result):
        return value.to_dict()
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if hasattr(value, "to_dict"):
        return plain(value.to_dict())
    if dataclasses.is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    return [plain(item) for item in value]


class Result:
    """The outcome of one command. It holds numbers and coded findings, and no words."""

    kind: ClassVar[str]
    """Names the module of `ridgelab.report` that words this result."""

    of_rows: ClassVar[bool] = False
    """Whether its purpose is to show rows. The JSON of any other result quotes none in its findings."""

    if TYPE_CHECKING:

        @property
        def findings(self) -> tuple[Finding, ...]: ...

    @property
    def inputs(self) -> tuple[Path, ...]:
        """The files that this result was computed from, which `save` never writes over."""
        raise NotImplementedError

    def content(self) -> dict[str, object]:
        """The tables of `to_dict`, as records and arrays."""
        raise NotImplementedError

    def shown(self, figures: Collection[str]) -> Iterable[object]:
        """Those of its parts, worked out on demand, that its report and the named `figures` show."""
        return ()

    def prepare(self, figures: Collection[str] = ()) -> None:
        """Work out all that is `shown`, so that a report has only to word it and to draw the `figures`."""
        for part in (self.findings, *self.shown(figures)):
            if isinstance(part, Result):
                part.prepare(figures)

    def to_dict(self) -> dict[str, Any]:
        """Everything as strict JSON data at full precision. A figure that does not apply is None."""
        findings = [found if self.of_rows else found.unquoted() for found in self.findings]
        return {key: plain(value) for key, value in {**self.content(), "findings": findings}.items()}

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        lang: str | None = None,
        figure: str | None = None,
        symbols: Mapping[str, str] | None = None,
        digits: int | None = None,
        detail: str | None = None,
        stars: Sequence[float] | None = None,
        standardized: bool | None = None,
        with_rows: bool = False,
    ) -> Path:
        """Write a report, JSON or one `figure` (by default the first). The extension picks the format.

        `symbols` gives variables' short names, `digits` is from 2 to 10, and `detail` is "chapter" or "full".
        `stars` are the levels that earn a star, such as (0.1, 0.05, 0.01). With `standardized`, a table of
        models has standardized coefficients.
        `with_rows` adds to the JSON of a fit or a study each unit's name and last rows, from which its later
        periods are predicted. What a JSON file gives away of the data is logged as a warning.
        """
        import logging

        with _presenter().looking_like(
            symbols=symbols, digits=digits, detail=detail, stars=stars, standardized=standardized
        ):
            target = _presenter().save(self, path, lang=lang, figure=figure, with_rows=with_rows)
        if note := _presenter().disclosure(self, target.suffix, with_rows, lang):
            logging.getLogger("ridgelab").warning("%s: %s", target, note)
        return target

    def plot(
        self,
        name: str | None = None,
        *,
        ax: "Axes | None" = None,
        lang: str | None = None,
        symbols: Mapping[str, str] | None = None,
        digits: int | None = None,
        detail: str | None = None,
    ) -> "Axes":
        """Draw the figure called `name`, or else the result's first, on `ax` or on new Axes."""
        with _presenter().looking_like(symbols=symbols, digits=digits, detail=detail):
            return _presenter().plot(self, name, ax=ax, lang=lang)

    def text(
        self,
        *,
        lang: str | None = None,
        symbols: Mapping[str, str] | None = None,
        digits: int | None = None,
        detail: str | None = None,
        stars: Sequence[float] | None = None,
        standardized: bool | None = None,
    ) -> str:
        """The tables and sentences as plain text."""
        with _presenter().looking_like(
            symbols=symbols, digits=digits, detail=detail, stars=stars, standardized=standardized
        ):
            return _presenter().text(self, lang=lang)

    def __repr__(self) -> str:
        """As `text`, but only in characters that standard output can take, so that `print` never fails."""
        return _presenter().text(self, encoding=getattr(sys.stdout, "encoding", None))

    def _repr_html_(self) -> str:
        return _presenter().notebook_html(self)


class Presenter(Protocol):
    """What a result asks of the layer that words and draws. `report.output` is the one that answers."""

    def looking_like(self, **given: object) -> AbstractContextManager[object]: ...
    def text(self, result: Result, *, lang: str | None = None, encoding: str | None = None) -> str: ...
    def notebook_html(self, result: Result) -> str: ...
    def plot(self, result: Result, name: str | None, *, ax: "Axes | None", lang: str | None) -> "Axes": ...
    def save(
        self,
        result: Result,
        path: str | os.PathLike[str],
        *,
        lang: str | None,
        figure: str | None,
        with_rows: bool,
    ) -> Path: ...
    def disclosure(self, result: Result, extension: str, with_rows: bool, lang: str | None) -> str: ...


def _presenter() -> Presenter:
    """It is loaded by name when first needed, as estimators and commands are, so computing never loads it."""
    presenter: Presenter = import_module("ridgelab.report.output")
    return presenter
