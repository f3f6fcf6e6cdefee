"""What a study of a yes or a no has beside its fit and its odds ratios."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from ridgelab.common.errors import Option, OptionError
from ridgelab.common.i18n import N_
from ridgelab.estimators.estimator import Estimator
from ridgelab.estimators.logistic import Logistic
from ridgelab.fitting.resampling.cross_validation import cross_validate
from ridgelab.fitting.resampling.schemes import scheme_of
from ridgelab.inference.plan import plan_of
from ridgelab.model import Model
from ridgelab.model.problem.family import Plane
from ridgelab.model.problem.working import scores_of, with_firth
from ridgelab.numerics.dd import Array
from ridgelab.numerics.distributions import t_critical
from ridgelab.numerics.scores import Calibration
from ridgelab.numerics.significance import SIGNIFICANCE
from ridgelab.study.effect_rows import Effect
from ridgelab.study.options import StudyOptions
from ridgelab.study.row_sums import Described
from ridgelab.study.variables import variables_of
from ridgelab.study.yes_no.odds import OddsEffects
from ridgelab.study.yes_no.periods import period_columns, with_period_dummies

MAX_ALONE = 50
"""A study of a yes or a no fits this many variables alone. Of more, it takes those with the least p."""

_FEWEST_HELD_OUT = 3
"""With fewer held-out observations of either outcome, an AUC is the rank of one or two rows."""


def prepared(model: Model, options: StudyOptions) -> tuple[Model, StudyOptions]:
    """The model that is studied, with any period dummies. `firth` asks for that fit, and for its tests."""
    for name in ("scenarios", "mediators"):
        if options.keywords.get(name) is not None:
            raise OptionError(
                "needs_gaussian",
                N_(
                    "{option} has no form for a response that is a yes or a no. Leave it out, or give "
                    "{linear} for a linear probability model."
                ),
                option=Option(name),
                linear=Option("family", "gaussian"),
            )
    if options.select:
        options.selecting(Logistic()).check(model)
    sample = model.remembered(with_period_dummies, lambda: with_period_dummies(model)).as_sample
    if not options.keywords.get("firth"):
        return sample, options
    return with_firth(sample), replace(options, method=options.method or Logistic.name)


def unadjusted(
    model: Model, described: Described, effects: tuple[Effect, ...], *, firth: bool
) -> list[Effect]:
    """Each variable's effect in the fit of its own terms, and of any period dummies, on the same rows."""
    first = sorted(effects, key=lambda row: np.nan_to_num(row.p_value, nan=1))[:MAX_ALONE]
    chosen, periods, found = {row.variable for row in first}, period_columns(model), []
    for name in (row.variable for row in effects if row.variable in chosen):
        own = [at for at, names in enumerate(model.design.variables) if names == (name,)]
        alone = model.keep([*own, *periods])
        if model.spectrum.scaling.in_fit[own].any() and alone.has_least_squares:
            fit = Logistic(firth=firth).fit(alone)
            its = replace(described, variables=variables_of(alone.design))
            found.append(OddsEffects(fit.model, fit, its).rows()[0])
    return found


@dataclass(frozen=True, eq=False)
class Discrimination:
    """How well the fit tells the events from the other rows, and how well its probabilities hold."""

    auc: float
    """Of the rows that were fitted."""
    auc_low: float
    """With `auc_high`, DeLong's 95% interval. It needs independent rows, and a fit that was not tuned."""
    auc_high: float
    held_out_auc: float
    """With every choice made again in each fold. NaN if the events are too few for that."""
    scheme: str
    """"leave_one_out", "folds", "groups" or "rolling"."""
    splits: int
    calibration: Calibration
    roc: tuple[Array, Array] = field(repr=False)
    """1 − specificity, and sensitivity."""
    held_out_roc: tuple[Array, Array] | None = field(repr=False)

    @staticmethod
    def of(model: Model, estimator: Estimator, plane: Plane, seed: int, *, tuned: bool) -> "Discrimination":
        fitted, scheme = scores_of(model, plane), scheme_of(model, seed)
        held_out = cross_validate(model, [estimator], scheme.folds)[0].scores
        if held_out and min(held_out.events.sum(), held_out.others.sum()) < _FEWEST_HELD_OUT:
            held_out = None
        has_interval = not tuned and plan_of(model).name == "wald"
        margin = t_critical(1 - SIGNIFICANCE, np.inf) * fitted.auc_std_error if has_interval else math.nan
        low, high = np.clip([fitted.auc - margin, fitted.auc + margin], 0, 1).tolist()
        return Discrimination(
            auc=fitted.auc,
            auc_low=low,
            auc_high=high,
            held_out_auc=held_out.auc if held_out else math.nan,
            scheme=scheme.name,
            splits=scheme.folds.count,
            calibration=fitted.calibration(),
            roc=fitted.roc(),
            held_out_roc=held_out.roc() if held_out else None,
        )

    def to_dict(self) -> dict[str, object]:
        """The curves serve only for drawing: each of their steps is one observation."""
        figures = {name: value for name, value in vars(self).items() if not name.endswith("roc")}
        groups = zip(*self.calibration, strict=True)
        return figures | {
            "calibration": [dict(zip(("n", "observed", "expected"), each, strict=True)) for each in groups]
        }
