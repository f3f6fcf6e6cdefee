"""The list of commands. Each is imported only when it is run."""

from cyclopts import App, Parameter

from ridgelab.common.i18n import N_
from ridgelab.estimators.registry import ESTIMATORS

# By heading in the help: the command, the module of this package that has its function, and what it gives.
COMMANDS = {
    N_("The study"): [
        ("analyze", "analyze", N_("The whole study, written up as a results section.")),
        ("run", "analyze", N_("The same study, from a file that holds its options.")),
        ("describe", "study", N_("The columns of a file, as they are read.")),
        ("reliability", "study", N_("Cronbach's α of scales, with KMO and Bartlett's test.")),
        ("correlations", "study", N_("Means, standard deviations and Pearson's correlations.")),
        ("residuals", "analyze", N_("Influential rows, tests of the errors, and robust standard errors.")),
        ("collinearity", "study", N_("VIF, condition indices and variance proportions.")),
        ("trace", "study", N_("Ridge coefficients, R² and VIF along k.")),
        ("mediation", "paths", N_("Indirect effects through mediators, with bootstrap intervals.")),
        ("path-analysis", "paths", N_("Each correlation with the response, as direct and indirect effects.")),
    ],
    N_("Fits"): [(name, "fits", entry.summary) for name, entry in ESTIMATORS.items()],
    N_("Choosing and comparing"): [
        ("models", "comparing", N_("Several formulas side by side, as journals print them.")),
        ("k-rules", "comparing", N_("The k that each rule chooses, side by side.")),
        ("compare", "comparing", N_("Least squares and every biased estimator on your data.")),
        ("simulate", "comparing", N_("The same estimators on responses drawn from a known truth.")),
        ("bootstrap", "comparing", N_("How much the coefficients and the tuning vary.")),
    ],
    N_("Curves"): [
        ("curve", "fits", N_("SPSS's eleven curve families for one predictor, ranked.")),
        ("nonlinear", "fits", N_("Least squares for any expression with parameters.")),
    ],
    N_("Other tools"): [
        ("spss", "tools", N_("Run SPSS syntax.")),
        ("predict", "tools", N_("Predictions for new rows, from a saved fit.")),
        ("forecast", "tools", N_("Paths under scenarios of growth, from a saved fit.")),
        ("serve", "tools", N_("The whole study in a local web page.")),
    ],
}


NAMES = [name for listed in COMMANDS.values() for name, _module, _summary in listed]

NO_NEGATIVES = Parameter(negative=())
"""A switch such as --json has no --no-json."""


def application() -> App:
    app = App(name="ridgelab", default_parameter=NO_NEGATIVES, help_flags=(), version_flags=())
    for listed in COMMANDS.values():
        for name, module, _summary in listed:
            app.command(f"ridgelab.cli.{module}:{name.replace('-', '_')}", name=name)
    return app
