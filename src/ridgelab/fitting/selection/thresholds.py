"""When a term enters or leaves in stepwise selection."""

from dataclasses import dataclass

import numpy as np

from ridgelab.common.errors import Option, OptionError
from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_name, checked_number
from ridgelab.fitting.selection.subset import Trials
from ridgelab.numerics.dd import Array, Mask

SPSS_TOLERANCE = 1e-4

DEFAULTS: dict[str, dict[str, float]] = {
    "p": {"p_enter": 0.05, "p_remove": 0.10, "tolerance": SPSS_TOLERANCE},
    "f": {"f_enter": 3.84, "f_remove": 2.71, "tolerance": SPSS_TOLERANCE},
    "aic": {"tolerance": 0.0},
    "bic": {"tolerance": 0.0},
    "vif": {"max_vif": 10.0},
}
"""Each criterion, with the options that it takes."""

_RANGES = {"p_enter": (0, 1), "p_remove": (0, 1), "tolerance": (0, 1), "max_vif": (1, np.inf)}

# Figures this close count as equal, so that rounding, and with it the units, never decides a step.
_TIE = 1e-9


@dataclass(frozen=True)
class Thresholds:
    """A criterion and its limits. Those that it does not use are NaN."""

    criterion: str
    p_enter: float = np.nan
    p_remove: float = np.nan
    f_enter: float = np.nan
    f_remove: float = np.nan
    max_vif: float = np.nan
    tolerance: float = 0.0

    @staticmethod
    def of(criterion: str, **options: float | None) -> "Thresholds":
        """From a user's options, where None asks for the default."""
        criterion = checked_name("criterion", criterion, tuple(DEFAULTS))
        limits = dict(DEFAULTS[criterion])
        for name, value in options.items():
            if value is None:
                continue
            if name not in limits:
                raise OptionError(
                    "option_not_for_criterion",
                    N_("{option} does not apply to the criterion '{criterion}', which takes: {options}."),
                    option=Option(name),
                    criterion=criterion,
                    options=tuple(map(Option, limits)),
                )
            limits[name] = checked_number(name, value, *_RANGES.get(name, (0, np.inf)))
        return Thresholds(criterion, **limits)

    def check_no_cycle(self) -> None:
        """Refuse limits under which a term could be removed as soon as it had entered."""
        if self.p_enter > self.p_remove or self.f_enter < self.f_remove:
            enter, remove = (f"{self.criterion}_{move}" for move in ("enter", "remove"))
            raise OptionError(
                "thresholds_cross",
                N_(
                    "With {enter} = {enter_value} and {remove} = {remove_value}, a term could be removed as "
                    "soon as it had entered. Make entry at least as strict as removal."
                ),
                enter=Option(enter),
                enter_value=getattr(self, enter),
                remove=Option(remove),
                remove_value=getattr(self, remove),
            )

    def admits(self, trials: Trials) -> Mask:
        """Which terms can be fitted at all, and would keep every tolerance above the limit."""
        return (trials.df > 0) & (trials.df_residual > 0) & (trials.least_tolerance >= self.tolerance)

    def to_enter(self, trials: Trials, allowed: Mask, n: float) -> int | None:
        """The best of the `allowed` terms, if it is good enough."""
        if self.criterion == "p":
            return foremost(allowed & (trials.p_value < self.p_enter), -trials.p_value, trials.f)
        if self.criterion == "f":
            return foremost(allowed & (trials.f > self.f_enter), trials.f)
        improvement = trials.improvement(n, self._penalty(n))
        return foremost(allowed & (improvement > 0), improvement)

    def to_remove(self, trials: Trials, allowed: Mask, n: float) -> int | None:
        """The worst of the `allowed` terms, if it is bad enough."""
        if self.criterion == "p":
            return foremost(allowed & (trials.p_value > self.p_remove), trials.p_value, -trials.f)
        if self.criterion == "f":
            return foremost(allowed & (trials.f < self.f_remove), -trials.f)
        if self.criterion == "vif":
            vif = 1 / trials.tolerance
            return foremost(allowed & (vif > self.max_vif * (1 + _TIE)), vif, -trials.f)
        improvement = trials.improvement(n, self._penalty(n))
        return foremost(allowed & (improvement < 0), -improvement)

    def _penalty(self, n: float) -> float:
        return 2.0 if self.criterion == "aic" else float(np.log(n))


def foremost(among: Mask, *merits: Array) -> int | None:
    """The term with the greatest first merit. A tie goes to the next merit, and then to the first term."""
    terms = np.flatnonzero(among)
    if not len(terms):
        return None
    for merit in merits:
        terms = terms[np.isclose(merit[terms], merit[terms].max(), rtol=_TIE, atol=0)]
    return int(terms[0])
