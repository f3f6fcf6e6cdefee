"""What the biased estimators other than ridge can find."""

from typing import Literal

from ridgelab.findings import Finding


class ConditionalErrors(Finding):
    """The standard errors omit the bias, and treat `setting` as fixed even if it was `tuned` on the data."""

    setting: Literal["component_k", "components", "factor", "d"]
    tuned: bool


class NoStandardErrors(Finding):
    """The estimate is so far from linear in the response that the linear formula would mislead."""


class TiedComponents(Finding):
    first: int
    last: int


class SteinTooFewTerms(Finding):
    terms: int
    needed: int


class ShrunkToZero(Finding):
    pass


class NoVectorDropped(Finding):
    pass


class DClipped(Finding):
    rule: str
    value: float
    d: float


class DOutsideRange(Finding):
    d: float
