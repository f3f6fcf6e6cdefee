"""How the study was done, in a form that a paper can use, with its references."""

from collections.abc import Callable, Iterable, Iterator
from string import Formatter

from ridgelab.common.i18n import N_, _
from ridgelab.common.version import __version__
from ridgelab.findings.inference import UnnamedGroups
from ridgelab.fitting.tuning import trace_rule
from ridgelab.report.compare import validation_sentence
from ridgelab.report.document import Block, Heading, References
from ridgelab.report.fit import particulars
from ridgelab.report.numbers import brief, percent
from ridgelab.report.phrases import Names, bracketed, paragraph
from ridgelab.report.study.choice import is_ridge
from ridgelab.report.study.shape import has_shares, is_about_prediction
from ridgelab.report.wording import first
from ridgelab.study.effect_rows import rows_trend, source_of
from ridgelab.study.reliability import reliability_of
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
    "wald": N_("The verdicts come from Wald's test of all the terms of a variable together."),
    "firth": N_("The verdicts come from the penalized likelihood-ratio test ({heinze_schemper})."),
}
_RELIABILITY = N_(
    "The scales were checked by Cronbach's α ({cronbach}), and their items by the KMO measure ({kaiser})."
)
_SHARES = {
    "shapley": N_("The shares of R² are Shapley values ({groemping})."),
    "relative_weights": N_("The shares of R² are relative weights ({johnson})."),
}

_RIDGE = (
    "Hoerl, A. E., & Kennard, R. W. (1970). Ridge regression: Biased estimation for nonorthogonal problems. "
    "Technometrics, 12(1), 55–67."
)

WORKS = {
    "alexander_govern": (
        "Alexander, R. A., & Govern, D. M. (1994). A new and simpler approximation for ANOVA under variance "
        "heterogeneity. Journal of Educational Statistics, 19(2), 91–101."
    ),
    "hoerl_kennard": _RIDGE,
    "generalized_ridge": _RIDGE,
    "aiken_west": (
        "Aiken, L. S., & West, S. G. (1991). Multiple regression: Testing and interpreting interactions. "
        "Sage."
    ),
    "bell_mccaffrey": (
        "Bell, R. M., & McCaffrey, D. F. (2002). Bias reduction in standard errors for linear regression "
        "with multi-stage samples. Survey Methodology, 28(2), 169–181."
    ),
    "belsley": (
        "Belsley, D. A., Kuh, E., & Welsch, R. E. (1980). Regression diagnostics: Identifying influential "
        "data and sources of collinearity. Wiley."
    ),
    "cronbach": (
        "Cronbach, L. J. (1951). Coefficient alpha and the internal structure of tests. Psychometrika, "
        "16(3), 297–334."
    ),
    "kaiser": "Kaiser, H. F. (1974). An index of factorial simplicity. Psychometrika, 39(1), 31–36.",
    "preacher_hayes": (
        "Preacher, K. J., & Hayes, A. F. (2008). Asymptotic and resampling strategies for assessing and "
        "comparing indirect effects in multiple mediator models. Behavior Research Methods, 40(3), 879–891."
    ),
    "wright": (
        "Wright, S. (1921). Correlation and causation. Journal of Agricultural Research, 20(7), 557–585."
    ),
    "firth": "Firth, D. (1993). Bias reduction of maximum likelihood estimates. Biometrika, 80(1), 27–38.",
    "heinze_schemper": (
        "Heinze, G., & Schemper, M. (2002). A solution to the problem of separation in logistic regression. "
        "Statistics in Medicine, 21(16), 2409–2419."
    ),
    "hosmer_lemeshow": (
        "Hosmer, D. W., & Lemeshow, S. (1980). Goodness of fit tests for the multiple logistic regression "
        "model. Communications in Statistics: Theory and Methods, 9(10), 1043–1069."
    ),
    "logistic_ridge": (
        "Le Cessie, S., & van Houwelingen, J. C. (1992). Ridge estimators in logistic regression. Applied "
        "Statistics, 41(1), 191–201."
    ),
    "nagelkerke": (
        "Nagelkerke, N. J. D. (1991). A note on a general definition of the coefficient of determination. "
        "Biometrika, 78(3), 691–692."
    ),
    "golub": (
        "Golub, G. H., Heath, M., & Wahba, G. (1979). Generalized cross-validation as a method for choosing "
        "a good ridge parameter. Technometrics, 21(2), 215–223."
    ),
    "granger_newbold": (
        "Granger, C. W. J., & Newbold, P. (1974). Spurious regressions in econometrics. Journal of "
        "Econometrics, 2(2), 111–120."
    ),
    "groemping": (
        "Grömping, U. (2007). Estimators of relative importance in linear regression based on variance "
        "decomposition. The American Statistician, 61(2), 139–147."
    ),
    "hausman": "Hausman, J. A. (1978). Specification tests in econometrics. Econometrica, 46(6), 1251–1271.",
    "mundlak": (
        "Mundlak, Y. (1978). On the pooling of time series and cross section data. Econometrica, 46(1), "
        "69–85."
    ),
    "swamy_arora": (
        "Swamy, P. A. V. B., & Arora, S. S. (1972). The exact finite sample properties of the estimators of "
        "coefficients in the error components regression models. Econometrica, 40(2), 261–275."
    ),
    "wooldridge": (
        "Wooldridge, J. M. (2010). Econometric analysis of cross section and panel data (2nd ed.). MIT Press."
    ),
    "johnson": (
        "Johnson, J. W. (2000). A heuristic method for estimating the relative weight of predictor "
        "variables in multiple regression. Multivariate Behavioral Research, 35(1), 1–19."
    ),
    "mackinnon_white": (
        "MacKinnon, J. G., & White, H. (1985). Some heteroskedasticity-consistent covariance matrix "
        "estimators with improved finite sample properties. Journal of Econometrics, 29(3), 305–325."
    ),
    "prais_winsten": (
        "Prais, S. J., & Winsten, C. B. (1954). Trend estimators and serial correlation. Cowles Commission "
        "Discussion Paper, Statistics No. 383."
    ),
    "pustejovsky_tipton": (
        "Pustejovsky, J. E., & Tipton, E. (2018). Small-sample methods for cluster-robust variance "
        "estimation and hypothesis testing in fixed effects models. Journal of Business & Economic "
        "Statistics, 36(4), 672–683."
    ),
    "elastic_net": (
        "Zou, H., & Hastie, T. (2005). Regularization and variable selection via the elastic net. Journal "
        "of the Royal Statistical Society, Series B, 67(2), 301–320."
    ),
    "lasso": (
        "Tibshirani, R. (1996). Regression shrinkage and selection via the lasso. Journal of the Royal "
        "Statistical Society, Series B, 58(1), 267–288."
    ),
    "latent_root": (
        "Webster, J. T., Gunst, R. F., & Mason, R. L. (1974). Latent root regression analysis. "
        "Technometrics, 16(4), 513–522."
    ),
    "liu": (
        "Liu, K. (1993). A new class of biased estimate in linear regression. Communications in Statistics: "
        "Theory and Methods, 22(2), 393–402."
    ),
    "pcr": (
        "Massy, W. F. (1965). Principal components regression in exploratory statistical research. Journal "
        "of the American Statistical Association, 60(309), 234–256."
    ),
    "pls": (
        "Wold, S., Sjöström, M., & Eriksson, L. (2001). PLS-regression: A basic tool of chemometrics. "
        "Chemometrics and Intelligent Laboratory Systems, 58(2), 109–130."
    ),
}
"""As the references list them, in APA style. An estimator's own stands under its name."""


class Cited:
    """Words the templates whose places name works, and remembers the works."""

    def __init__(self) -> None:
        self.works: set[str] = set()

    def __call__(self, template: str) -> str:
        keys = (place for _text, place, *_format in Formatter().parse(template) if place)
        return _(template, **{key: self.work(key) for key in keys})

    def work(self, key: str) -> str:
        """As the text cites it: "Hoerl & Kennard, 1970" or "Golub et al., 1979"."""
        self.works.add(WORKS[key])
        authors, _bracket, rest = WORKS[key].partition(" (")
        surnames = authors.replace("& ", "").split(", ")[::2]  # Initials follow each.
        names = " & ".join(surnames) if len(surnames) <= 2 else f"{surnames[0]} et al."
        return f"{names}, {rest[:4]}"


def methods(study: Study, told: Callable[[Study, Cited], Iterable[str]] | None = None) -> list[Block]:
    """`told` gives the sentences, where they are not those of least squares."""
    cited = Cited()
    text = paragraph(
        cited(_RELIABILITY) if reliability_of(study.model) else None,
        *(told(study, cited) if told else [*_estimation(study, cited), *_judgement(study, cited)]),
        _("The calculations were made with ridgelab {version}.", version=__version__),
    )
    works: list[Block] = [Heading(_("References"), role="unnumbered"), References(sorted(cited.works))]
    return [*text, *(works if cited.works else [])]


def _estimation(study: Study, cited: Cited) -> Iterator[str]:
    fit = study.fit
    if column := study.model.weighting.sampling:
        yield _("The observations are weighted by the sampling weights in {column}.", column=column)
    if study.model.absorbed:
        yield cited(
            N_(
                "The fixed effects were absorbed, which gives the slopes of a regression with a dummy for "
                "each level ({wooldridge})."
            )
        )
    if study.collinearity and len(study.model.names) > 1:
        yield cited(
            N_("Collinearity was diagnosed by variance inflation factors and condition indices ({belsley}).")
            if study.collinearity.collinear
            else N_("Collinearity was checked by variance inflation factors.")
        )
    if is_ridge(study):
        yield cited(
            N_(
                "Ridge regression ({hoerl_kennard}) was fitted to the standardized variables, so that its "
                "coefficients are (R + kI)⁻¹r, where R holds the correlations among the predictors and r "
                "those with the response. The constant was not shrunk."
            )
        )
        settings = study.ridge.settings
        if settings.rule == "gcv":
            yield cited(
                N_(
                    "Generalized cross-validation ({golub}) takes the k with the least estimated error of "
                    "prediction."
                )
            )
        if settings.rule == "trace":
            yield _trace_rule_sentence()
            if settings.signs or settings.bounds:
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


def verdicts(study: Study, cited: Cited) -> Iterator[str]:
    if tested := [row for row in study.effects if row.verdict]:
        yield cited(_TESTS[tested[0].test])
        if tested[0].test == "cluster" and study.model.structure.in_time and not study.model.absorbed:
            yield _("That test also has a dummy for each period.")
        if unnamed := first(study.findings, UnnamedGroups):
            yield _(
                N_(
                    "The clusters are by {columns}, within which the residuals are alike, and a verdict also "
                    "had to pass the test for independent rows."
                )
                if study.is_yes_no
                else N_(
                    "The clusters are by {columns}, within which the residuals are alike, and a verdict also "
                    "had to pass the classical and the HC3 test."
                ),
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


def _judgement(study: Study, cited: Cited) -> Iterator[str]:
    yield from verdicts(study, cited)
    if study.unit_effects.mundlak:
        yield cited(
            N_(
                "Fixed effects were tested against random ones by adding the units' means of the "
                "predictors to the model ({hausman}; {mundlak})."
            )
        )
    if study.unit_effects.random:
        yield cited(N_("The random effects were estimated by generalized least squares ({swamy_arora})."))
    if study.share_method and has_shares(study):
        yield cited(_SHARES[study.share_method])
    if (found := study.several.subgroups) and found.tests[0].test == "alexander_govern":
        yield cited(
            N_("Subgroups were compared by a test that lets their variances differ ({alexander_govern}).")
        )
    if any(row.simple_slopes for row in study.effects):
        yield cited(
            N_(
                "Simple slopes are taken at a moderator's categories, or at its mean and one standard "
                "deviation to each side ({aiken_west})."
            )
        )
    if any(each.total_indirect.significant is not None for each in study.mediations):
        yield cited(N_("Indirect effects were tested by the percentile bootstrap ({preacher_hayes})."))
    if study.path_analysis:
        yield cited(N_("The correlations were divided by path analysis ({wright})."))
    if study.own.rmse > 0 and is_about_prediction(study):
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
