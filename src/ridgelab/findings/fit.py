"""What any fit, and the correlations before it, can find."""

from ridgelab.findings import Finding


class ExactFit(Finding):
    pass


class SignFromShrinkage(Finding):
    term: str
    estimate: float
    ols_estimate: float
    p_value: float
    contradicted: bool


class StrongestPairsOnly(Finding):
    variables: int
    shown: int
    among_terms: bool


class SignAgainstCorrelation(Finding):
    term: str
    r: float
    estimate: float


class UndefinedCorrelations(Finding):
    pairs: list[list[str]]
