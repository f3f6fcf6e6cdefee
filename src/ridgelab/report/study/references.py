"""The works that the chapter's methods cite."""

from string import Formatter

from ridgelab.common.i18n import _

_RIDGE = (
    "Hoerl & Kennard, 1970",
    "Hoerl, A. E., & Kennard, R. W. (1970). Ridge regression: Biased estimation for nonorthogonal problems. "
    "Technometrics, 12(1), 55–67.",
)

WORKS = {
    "hoerl_kennard": _RIDGE,
    "generalized_ridge": _RIDGE,
    "aiken_west": (
        "Aiken & West, 1991",
        "Aiken, L. S., & West, S. G. (1991). Multiple regression: Testing and interpreting interactions. "
        "Sage.",
    ),
    "bell_mccaffrey": (
        "Bell & McCaffrey, 2002",
        "Bell, R. M., & McCaffrey, D. F. (2002). Bias reduction in standard errors for linear regression "
        "with multi-stage samples. Survey Methodology, 28(2), 169–181.",
    ),
    "belsley": (
        "Belsley et al., 1980",
        "Belsley, D. A., Kuh, E., & Welsch, R. E. (1980). Regression diagnostics: Identifying influential "
        "data and sources of collinearity. Wiley.",
    ),
    "golub": (
        "Golub et al., 1979",
        "Golub, G. H., Heath, M., & Wahba, G. (1979). Generalized cross-validation as a method for choosing "
        "a good ridge parameter. Technometrics, 21(2), 215–223.",
    ),
    "granger_newbold": (
        "Granger & Newbold, 1974",
        "Granger, C. W. J., & Newbold, P. (1974). Spurious regressions in econometrics. Journal of "
        "Econometrics, 2(2), 111–120.",
    ),
    "groemping": (
        "Grömping, 2007",
        "Grömping, U. (2007). Estimators of relative importance in linear regression based on variance "
        "decomposition. The American Statistician, 61(2), 139–147.",
    ),
    "johnson": (
        "Johnson, 2000",
        "Johnson, J. W. (2000). A heuristic method for estimating the relative weight of predictor "
        "variables in multiple regression. Multivariate Behavioral Research, 35(1), 1–19.",
    ),
    "mackinnon_white": (
        "MacKinnon & White, 1985",
        "MacKinnon, J. G., & White, H. (1985). Some heteroskedasticity-consistent covariance matrix "
        "estimators with improved finite sample properties. Journal of Econometrics, 29(3), 305–325.",
    ),
    "prais_winsten": (
        "Prais & Winsten, 1954",
        "Prais, S. J., & Winsten, C. B. (1954). Trend estimators and serial correlation. Cowles Commission "
        "Discussion Paper, Statistics No. 383.",
    ),
    "pustejovsky_tipton": (
        "Pustejovsky & Tipton, 2018",
        "Pustejovsky, J. E., & Tipton, E. (2018). Small-sample methods for cluster-robust variance "
        "estimation and hypothesis testing in fixed effects models. Journal of Business & Economic "
        "Statistics, 36(4), 672–683.",
    ),
    "elastic_net": (
        "Zou & Hastie, 2005",
        "Zou, H., & Hastie, T. (2005). Regularization and variable selection via the elastic net. Journal "
        "of the Royal Statistical Society, Series B, 67(2), 301–320.",
    ),
    "lasso": (
        "Tibshirani, 1996",
        "Tibshirani, R. (1996). Regression shrinkage and selection via the lasso. Journal of the Royal "
        "Statistical Society, Series B, 58(1), 267–288.",
    ),
    "latent_root": (
        "Webster et al., 1974",
        "Webster, J. T., Gunst, R. F., & Mason, R. L. (1974). Latent root regression analysis. "
        "Technometrics, 16(4), 513–522.",
    ),
    "liu": (
        "Liu, 1993",
        "Liu, K. (1993). A new class of biased estimate in linear regression. Communications in Statistics: "
        "Theory and Methods, 22(2), 393–402.",
    ),
    "pcr": (
        "Massy, 1965",
        "Massy, W. F. (1965). Principal components regression in exploratory statistical research. Journal "
        "of the American Statistical Association, 60(309), 234–256.",
    ),
    "pls": (
        "Wold et al., 2001",
        "Wold, S., Sjöström, M., & Eriksson, L. (2001). PLS-regression: A basic tool of chemometrics. "
        "Chemometrics and Intelligent Laboratory Systems, 58(2), 109–130.",
    ),
}
"""How each is cited and listed. An estimator's own stands under its name."""


class Cited:
    """Words the templates whose places name works, and remembers the works."""

    def __init__(self) -> None:
        self._listed: set[str] = set()

    def __call__(self, template: str) -> str:
        keys = (place for _text, place, *_format in Formatter().parse(template) if place)
        return _(template, **{key: self.work(key) for key in keys})

    def work(self, key: str) -> str:
        citation, entry = WORKS[key]
        self._listed.add(entry)
        return citation

    @property
    def works(self) -> list[str]:
        return sorted(self._listed)
