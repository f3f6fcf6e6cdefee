"""How the study was done, in a form that a paper can use, with its references and the command."""

from collections.abc import Iterator

from ridgelab.common.i18n import N_, _
from ridgelab.findings.inference import UnnamedGroups
from ridgelab.fitting.tuning import trace_rule
from ridgelab.report.compare import validation_sentence
from ridgelab.report.document import Block, Heading, References
from ridgelab.report.fit import particulars
from ridgelab.report.look import current_look
from ridgelab.report.numbers import brief, percent
from ridgelab.report.phrases import Names, bracketed, paragraph
from ridgelab.report.reproduce import reproducing
from ridgelab.report.study.choice import is_ridge
from ridgelab.report.study.references import WORKS, Cited
from ridgelab.report.wording import first
from ridgelab.study.effect_rows import rows_trend, source_of
from ridgelab.study.study import Study

_TESTS = {
    "series": N_(
        "Trending series can seem related when they are not ({granger_newbold}), so the verdicts come from "
        "a series test. It differences the data, adds a constant, and averages the p-values of "
        "Prais–Winsten fits ({prais_winsten}) over the autocorrelation of the errors, weighted by their "
        "restricted likelihood."
    ),
    "cluster": N_(
        "The verdicts come from cluster-robust CR2 standard errors with Satterthwaite's degrees of freedom "
        "({bell_mccaffrey}; {pustejovsky_tipton})."
    ),
    "robust": N_(
        "The verdicts come from a robust test, which takes the larger of the classical p and the p by HC3 "
        "standard errors ({mackinnon_white})."
    ),
}
_SHARES = {
    "shapley": N_("The shares of R² are Shapley values ({groemping})."),
    "relative_weights": N_("The shares of R² are relative weights ({johnson})."),
}


class _Variable(str):
    """Stands in the code for a table that was given in memory."""

    def __repr__(self) -> str:
        return str(self)


def methods(study: Study) -> list[Block]:
    cited, look = Cited(), current_look()
    text = paragraph(*_estimation(study, cited), *_judgement(study, cited))
    options = dict(study.options.keywords)
    if study.forecast:
        options["scenarios"] = (
            study.forecast.origin.name if study.forecast.origin.paths else _Variable("scenarios")
        )
    if study.model.inputs:  # In Python, the look is given to `save`.
        options |= {
            "symbols": dict(look.symbols),
            "digits": look.digits,
            "detail": None if look.detail == "chapter" else look.detail,
        }
    works = [Heading(_("References"), role="unnumbered"), References(cited.works)] if cited.works else []
    return [*text, *reproducing(study.model, "analyze", options), *works]  # type: ignore[list-item]


def _estimation(study: Study, cited: Cited) -> Iterator[str]:
    fit = study.fit
    if column := study.model.weighting.sampling:
        yield _("The observations are weighted by the sampling weights in {column}.", column=column)
    if study.collinearity and len(study.model.names) > 1:
        yield cited(
            N_("Collinearity was diagnosed by variance inflation factors and condition indices ({belsley}).")
        )
    if is_ridge(study):
        yield cited(
            N_(
                "Ridge regression ({hoerl_kennard}) was fitted to the standardized variables, so that its "
                "coefficients are (R + kI)⁻¹r, where R holds the correlations among the predictors and r "
                "those with the response. The constant was not shrunk."
            )
        )
        if study.ridge.settings.rule == "gcv":
            yield cited(
                N_(
                    "Generalized cross-validation ({golub}) takes the k with the least estimated error of "
                    "prediction."
                )
            )
        if study.ridge.settings.rule == "trace":
            yield _trace_rule_sentence()
            if study.ridge.settings.signs or study.ridge.settings.bounds:
                yield _("It also asks that the expected signs and sizes hold.")
    elif not fit.shrunken:
        yield _("The coefficients were estimated by least squares.")
    else:
        title, key = particulars(fit).title, fit.estimator.replace("-", "_")
        method = bracketed(title, cited.work(key)) if key in WORKS else title
        yield _(
            "{method} was fitted to the standardized variables, and the constant was not shrunk.",
            method=method,
        )
    if study.selection:
        yield _(
            "Terms were considered for dropping one at a time by the shapes of their curves, and the trace "
            "was drawn again after each drop."
        )


def _judgement(study: Study, cited: Cited) -> Iterator[str]:
    if tested := [row for row in study.effects if row.verdict]:
        yield cited(_TESTS[tested[0].test])
        if tested[0].test == "cluster" and study.model.structure.in_time:
            yield _("That test also has a dummy for each period.")
        if unnamed := first(study.findings, UnnamedGroups):
            yield _(
                "The clusters are by {columns}, within which the residuals are alike, and a verdict also "
                "had to pass the classical and the HC3 test.",
                columns=Names(study.model.labels).listed(unnamed.columns),
            )
        if rows_trend(tested):
            yield _(
                "The rows trend with their order, so a verdict also had to pass a test on their differences."
            )
        yield _("An effect's 95% interval holds the values that this test does not reject.")
        if any(source_of(row.sizes) in ("equation", "test") for row in tested):
            yield _(
                "The equation's figure is quoted where it lies within that interval, and the test's own "
                "estimate where it does not."
            )
    if study.share_method and len(study.effects) > 1:
        yield cited(_SHARES[study.share_method])
    if any(row.simple_slopes for row in study.effects):
        yield cited(
            N_(
                "Simple slopes are taken at a moderator's categories, or at its mean and one standard "
                "deviation to each side ({aiken_west})."
            )
        )
    if study.own.rmse > 0:
        yield validation_sentence(study.validation)
        if study.fit.shrunken or study.dropped:
            yield _("Every choice that rests on the data was made again without the rows being predicted.")


def _trace_rule_sentence() -> str:
    return _(
        "The trace rule takes the smallest k at which no standardized coefficient moves faster than {speed} "
        "per unit of k and no VIF exceeds {vif}, within the {level} confidence region of least squares.",
        speed=brief(trace_rule.STEADY_SPEED),
        vif=brief(trace_rule.VIF_LIMIT),
        level=percent(trace_rule.CAP_LEVEL, decimals=0),
    )
