"""What a script gives."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ridgelab.common.errors import RidgelabError
from ridgelab.common.result import Result
from ridgelab.findings import Finding
from ridgelab.fitting.diagnostics.collinearity import Collinearity
from ridgelab.fitting.diagnostics.correlations import Correlations
from ridgelab.fitting.diagnostics.pairwise import PairwiseCorrelations
from ridgelab.fitting.diagnostics.residuals import Residuals
from ridgelab.numerics.dd import Array


@dataclass(frozen=True)
class Classification:
    """The cases of a logistic fit, where a probability of `cutoff` or more predicts the event."""

    cutoff: float
    others: tuple[float, float]
    """Of the cases without the event, how many are predicted not to have it, and how many to have it."""
    events: tuple[float, float]


@dataclass(frozen=True)
class JointTest:
    """The test that all the coefficients of a categorical term are zero."""

    term: str
    chi_squared: float
    df: int
    p_value: float


@dataclass(frozen=True)
class Analysis:
    """One analysis, with what the subcommands of REGRESSION add to it."""

    result: Result
    correlations: Correlations | PairwiseCorrelations | None = None
    collinearity: Collinearity | None = None
    residuals: Residuals | None = None
    shows_partials: bool = False
    saved: Mapping[str, Array] = field(default_factory=dict)
    """The new variables of /SAVE, with a value for each case of the dataset."""
    cases: int | None = None
    """How many cases /SELECT chose, if the command has it."""
    classification: Classification | None = None
    joint_tests: tuple[JointTest, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        names = ("correlations", "collinearity", "residuals", "saved", "classification", "joint_tests")
        added = {name: getattr(self, name) for name in names}
        return {**self.result.to_dict(), **{name: value for name, value in added.items() if value}}


@dataclass(frozen=True)
class Procedure:
    """One statistical command, on one group if the file is split."""

    command: str
    line: int
    syntax: str
    outcomes: tuple[Analysis, ...]
    """More than one where the command names several dependent variables or lists."""
    cases: int
    """How many cases it was given, after SELECT IF, FILTER, SPLIT FILE and /SELECT."""
    rows: int
    """How many the file has."""
    group: Mapping[str, str] = field(default_factory=dict)
    """The value of each variable of SPLIT FILE."""
    refusal: RidgelabError | None = None
    """Why this group has no outcomes."""

    def to_dict(self) -> dict[str, Any]:
        own: dict[str, Any] = {"command": self.command, "line": self.line, "cases": self.cases}
        own |= {"group": self.group} if self.group else {}
        if self.refusal:
            return {**own, "error": self.refusal.code}
        first, *further = self.outcomes
        return {**own, **first.to_dict(), "further": further}


@dataclass(frozen=True, eq=False, repr=False)
class ScriptResult(Result):
    kind = "spss"

    script: str | None
    """The path as it was given, or None for syntax given as text."""
    encoding: str | None
    options: Mapping[str, object]
    """The other arguments of `spss` that were given."""
    procedures: tuple[Procedure, ...]
    inputs: tuple[Path, ...] = ()
    findings: tuple[Finding, ...] = ()

    @property
    def results(self) -> tuple[Result, ...]:
        """The main result of each statistical command, and of each group of a split file, in order."""
        return tuple(procedure.outcomes[0].result for procedure in self.procedures if procedure.outcomes)

    def shown(self, figures: Collection[str]) -> Iterator[object]:
        for outcome in (outcome for procedure in self.procedures for outcome in procedure.outcomes):
            yield from (outcome.result, outcome.correlations, outcome.collinearity, outcome.residuals)

    def content(self) -> dict[str, object]:
        return {"script": self.script, "encoding": self.encoding, "results": self.procedures}
