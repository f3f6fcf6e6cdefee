"""What every result can do: turn into JSON, print, display in a notebook, draw, and save."""

import dataclasses
import math
import os
import sys
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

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

    def content(self) -> dict[str, Any]:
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
        return plain({**self.content(), "findings": findings})

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        lang: str | None = None,
        figure: str | None = None,
        symbols: Mapping[str, str] | None = None,
        digits: int | None = None,
        detail: str | None = None,
        with_rows: bool = False,
    ) -> Path:
        """Write a report, JSON or one `figure` (by default the first). The extension picks the format.

        `symbols` gives variables' short names, `digits` is from 2 to 10, and `detail` is "chapter" or "full".
        `with_rows` adds to the JSON of a fit or a study each unit's name and last rows, from which its later
        periods are predicted. What a JSON file gives away of the data is logged as a warning.
        """
        import logging

        from ridgelab.report import output

        look = output.look(symbols, digits, detail)
        target = output.save(self, path, lang=lang, figure=figure, look=look, with_rows=with_rows)
        if note := output.disclosure(self, target.suffix, with_rows, lang):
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
        from ridgelab.report import output

        return output.plot(self, name, ax=ax, lang=lang, look=output.look(symbols, digits, detail))

    def text(
        self,
        *,
        lang: str | None = None,
        symbols: Mapping[str, str] | None = None,
        digits: int | None = None,
        detail: str | None = None,
    ) -> str:
        """The tables and sentences as plain text."""
        from ridgelab.report import output

        return output.text(self, lang=lang, look=output.look(symbols, digits, detail))

    def __repr__(self) -> str:
        """As `text`, but only in characters that standard output can take, so that `print` never fails."""
        from ridgelab.report import output

        return output.text(self, encoding=getattr(sys.stdout, "encoding", None))

    def _repr_html_(self) -> str:
        from ridgelab.report import output

        return output.notebook_html(self)
