"""The list of commands. Each is imported only when it is run."""

from collections.abc import Sequence
from contextlib import nullcontext

from cyclopts import App, CycloptsError, Group, Parameter

from ridgelab.cli import console
from ridgelab.cli.usage import usage_error
from ridgelab.estimators.registry import ESTIMATORS
from ridgelab.version import __version__

_HELP = """Regression for collinear predictors: least squares, diagnosis, ridge, and a report fit for a paper.

```
ridgelab analyze data.csv "y ~ . - year" -o report.docx
ridgelab ridge data.xlsx "y ~ x2 + x3 + x4" --k 0.08
ridgelab ridge --help
```
"""

# By heading in the help: the command, where its function is in this package, and what it gives.
COMMANDS = {
    "The study": [
        ("analyze", "analyze:analyze", "The whole study, written up as a results section."),
        ("describe", "study:describe", "The columns of a file, as they are read."),
        ("correlations", "study:correlations", "Means, standard deviations and Pearson's correlations."),
        (
            "residuals",
            "residuals:residuals",
            "Influential rows, tests of the errors, and robust standard errors.",
        ),
        ("collinearity", "study:collinearity", "VIF, condition indices and variance proportions."),
        ("trace", "study:trace", "Ridge coefficients, R² and VIF along k."),
    ],
    "Fits": [
        (name, f"estimators:{name.replace('-', '_')}", entry.summary) for name, entry in ESTIMATORS.items()
    ],
    "Choosing and comparing": [
        ("models", "models:models", "Several formulas side by side, as journals print them."),
        ("k-rules", "comparing:k_rules", "The k that each rule chooses, side by side."),
        ("compare", "comparing:compare", "Least squares and every biased estimator on your data."),
        ("simulate", "comparing:simulate", "The same estimators on responses drawn from a known truth."),
        ("bootstrap", "comparing:bootstrap", "How much the coefficients and the tuning vary."),
    ],
    "Curves": [
        ("curve", "curves:curve", "SPSS's eleven curve families for one predictor, ranked."),
        ("nonlinear", "curves:nonlinear", "Least squares for any expression with parameters."),
    ],
    "Other tools": [
        ("spss", "spss:spss", "Run SPSS syntax."),
        ("predict", "predict:predict", "Predictions for new rows, from a saved fit."),
        ("forecast", "forecast:forecast", "Paths under scenarios of growth, from a saved fit."),
        ("serve", "serve:serve", "The whole study in a local web page."),
    ],
}


def application(asked: Sequence[str]) -> App:
    """The commands. One that is `asked` for shows its whole docstring as help, in place of its summary."""
    app = App(
        name="ridgelab",
        help=_HELP,
        version=f"ridgelab {__version__}",
        default_parameter=Parameter(negative=()),
        group_commands=Group("Help", sort_key=len(COMMANDS)),
    )
    for position, (heading, commands) in enumerate(COMMANDS.items()):
        group = Group(heading, sort_key=position)
        for order, (name, place, summary) in enumerate(commands):
            shown = None if name in asked else summary
            app.command(f"ridgelab.cli.{place}", name=name, help=shown, group=group, sort_key=order)
    return app


def dispatch(words: Sequence[str]) -> None:
    if words and words[0] == "help":
        words = [*words[1:], "--help"]
    app = application(words[:2])
    try:
        command, bound, _ignored = app.parse_args(words, print_error=False, exit_on_error=False)
    except CycloptsError as error:
        names = [name for commands in COMMANDS.values() for name, _place, _summary in commands]
        raise usage_error(error, words, names) from error
    parser_prints = getattr(command, "__name__", "") in ("help_print", "version_print")
    with console.writing() if parser_prints else nullcontext():
        command(*bound.args, **bound.kwargs)
