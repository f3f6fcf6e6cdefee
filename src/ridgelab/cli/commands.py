"""The list of commands. Each is imported only when it is run."""

from collections.abc import Sequence

from cyclopts import App, CycloptsError

from ridgelab.cli import console
from ridgelab.cli.usage import NO_NEGATIVES, usage_error
from ridgelab.common.i18n import N_
from ridgelab.common.version import __version__
from ridgelab.fitting.estimators.registry import ESTIMATORS

# By heading in the help: the command, where its function is in this package, and what it gives.
COMMANDS = {
    N_("The study"): [
        ("analyze", "analyze:analyze", N_("The whole study, written up as a results section.")),
        ("describe", "study:describe", N_("The columns of a file, as they are read.")),
        ("correlations", "study:correlations", N_("Means, standard deviations and Pearson's correlations.")),
        (
            "residuals",
            "residuals:residuals",
            N_("Influential rows, tests of the errors, and robust standard errors."),
        ),
        ("collinearity", "study:collinearity", N_("VIF, condition indices and variance proportions.")),
        ("trace", "study:trace", N_("Ridge coefficients, R² and VIF along k.")),
    ],
    N_("Fits"): [
        (name, f"estimators:{name.replace('-', '_')}", entry.summary) for name, entry in ESTIMATORS.items()
    ],
    N_("Choosing and comparing"): [
        ("models", "models:models", N_("Several formulas side by side, as journals print them.")),
        ("k-rules", "comparing:k_rules", N_("The k that each rule chooses, side by side.")),
        ("compare", "comparing:compare", N_("Least squares and every biased estimator on your data.")),
        ("simulate", "comparing:simulate", N_("The same estimators on responses drawn from a known truth.")),
        ("bootstrap", "comparing:bootstrap", N_("How much the coefficients and the tuning vary.")),
    ],
    N_("Curves"): [
        ("curve", "curves:curve", N_("SPSS's eleven curve families for one predictor, ranked.")),
        ("nonlinear", "curves:nonlinear", N_("Least squares for any expression with parameters.")),
    ],
    N_("Other tools"): [
        ("spss", "spss:spss", N_("Run SPSS syntax.")),
        ("predict", "predict:predict", N_("Predictions for new rows, from a saved fit.")),
        ("forecast", "forecast:forecast", N_("Paths under scenarios of growth, from a saved fit.")),
        ("serve", "serve:serve", N_("The whole study in a local web page.")),
    ],
}


def application() -> App:
    app = App(name="ridgelab", default_parameter=NO_NEGATIVES, help_flags=(), version_flags=())
    for name, place in _places().items():
        app.command(f"ridgelab.cli.{place}", name=name)
    return app


def _places() -> dict[str, str]:
    return {name: place for commands in COMMANDS.values() for name, place, _summary in commands}


def dispatch(words: Sequence[str]) -> None:
    if words and words[0] == "help":
        words = [*words[1:], "--help"]
    if "--version" in words:
        console.print_text(f"ridgelab {__version__}")
    elif not words or {"--help", "-h"} & set(words):
        console.print_text(_help(next((word for word in words if word in _places()), None)))
    else:
        try:
            command, bound, _ignored = application().parse_args(words, print_error=False, exit_on_error=False)
        except CycloptsError as error:
            raise usage_error(error, words, list(_places())) from error
        command(*bound.args, **bound.kwargs)


def _help(name: str | None) -> str:
    from ridgelab.cli import help

    return help.overview(COMMANDS) if name is None else help.of_command(name, application()[name])
