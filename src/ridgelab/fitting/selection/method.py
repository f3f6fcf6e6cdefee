"""The options that choose an estimator, which `analyze`, `bootstrap` and `residuals` share."""

from collections.abc import Mapping, Sequence
from dataclasses import Field, dataclass, field
from typing import Any, Self

from ridgelab.common.errors import Option, OptionError
from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_integer, declared, given, names_listed, option, seed_option
from ridgelab.estimators.estimator import Estimator
from ridgelab.estimators.registry import ESTIMATORS, estimator_class, estimator_name
from ridgelab.estimators.ridge import Ridge
from ridgelab.fitting.selection.wrappers import Select
from ridgelab.model import Model

# These shape the tables of a single fit. They do not choose an estimate, and a study has tests of its own.
_OF_SINGLE_FITS = {"level", "blocks", "errors"}


@dataclass(frozen=True)
class Method:
    method: str | Estimator | None = option(
        None, N_("The estimator, such as ridge, ols, lasso or pls. Its own options can be given too.")
    )
    select: bool = option(False, N_("Drop terms by reading the trace."), "switch")
    keep: str | Sequence[str] = option((), N_("Terms that selection must keep, as in x2,x4."), "items")
    seed: int = seed_option()
    tuning: Mapping[str, Any] = field(default_factory=dict, kw_only=True)
    """The estimator's own options, such as `k` or `penalty`."""

    @classmethod
    def of(cls, **options: Any) -> Self:
        """From keywords, where the estimator's own stand among the others. None is the default, and
        so is False for an estimator's switch."""
        own = {each.name for each in declared(cls)}
        stated = {name: value for name, value in options.items() if value is not None}
        tuning = {name: value for name, value in stated.items() if name not in own and value is not False}
        return cls(**{name: value for name, value in stated.items() if name in own}, tuning=tuning)

    @property
    def keywords(self) -> dict[str, Any]:
        """What gives this record again through `of`."""
        stated = {**self.tuning, **given(self)}
        if isinstance(self.method, Estimator):
            stated |= {"method": self.method.name, **given(self.method)}
        return stated

    def plain_estimator(self, model: Model, default: str = "ridge") -> Estimator:
        """Without any selection by the trace. Where the trace is read, it also chooses ridge's k."""
        if isinstance(self.method, Estimator):
            self._check_tuning(self.method.name, set())
            return self.method
        name = estimator_name(default if self.method is None else self.method)
        record, tuning = estimator_class(name), dict(self.tuning)
        self._check_tuning(name, takes := {each.name for each in declared(record)})
        if record is Ridge and self.select and model.has_least_squares:
            tuning.setdefault("k", "trace")
        shared = {"seed": checked_integer("seed", self.seed, 0), "keep": self.keep}
        tuning |= {key: value for key, value in shared.items() if key in takes}
        estimator: Estimator = record(**tuning)
        return estimator

    def selecting(self, estimator: Estimator) -> Estimator:
        return Select(estimator, names_listed(self.keep)) if self.select else estimator

    def estimator(self, model: Model, default: str = "ridge") -> Estimator:
        return self.selecting(self.plain_estimator(model, default))

    def _check_tuning(self, name: str, takes: set[str]) -> None:
        for single in self.tuning.keys() & _OF_SINGLE_FITS:
            template = N_("{option} applies only to a single fit, such as that of ols. Leave it out.")
            raise OptionError("option_not_for_method", template, option=Option(single))
        for unknown in self.tuning.keys() - takes:
            owners = [
                each for each in ESTIMATORS if unknown in (f.name for f in declared(estimator_class(each)))
            ]
            if not owners:
                raise TypeError(f"unexpected keyword argument {unknown!r}")
            raise OptionError(
                "option_not_for_method",
                N_("{option} does not apply to {method}. Leave it out, or add {remedy}."),
                option=Option(unknown),
                method=name,
                remedy=Option("method", owners[0]),
            )


def tuning_options() -> dict[str, list[tuple[str, Field[object]]]]:
    """Each option of the estimators that `Method` does not declare, with those that take it."""
    own = {each.name for each in declared(Method)}
    found: dict[str, list[tuple[str, Field[object]]]] = {}
    for name in ESTIMATORS:
        for each in declared(estimator_class(name)):
            if each.name not in own | _OF_SINGLE_FITS:
                found.setdefault(each.name, []).append((name, each))
    return found
