"""The choice of k, and what was expected of the coefficients."""

from typing import Literal

from ridgelab.findings import Finding


class RulesDoNotApply(Finding):
    rules: list[str]
    reason: str
    """The code of the error that each refuses with."""


class KUnbounded(Finding):
    rule: str


class KCapped(Finding):
    cap: float
    steady_k: float


class KRejected(Finding):
    k: float
    cap: float


class GcvRaised(Finding):
    gcv_k: float
    k: float
    df_residual: float


class _Reachable(Finding):
    term: str
    k: float
    """The smallest that delivers what is expected."""
    beyond_cap: bool
    met: bool


class _Unreachable(Finding):
    term: str
    k: float | None
    searched_to: float
    remote_k: float | None


class SignReachable(_Reachable):
    sign: Literal["+", "-"]


class BoundReachable(_Reachable):
    low: float
    high: float


class SignUnreachable(_Unreachable):
    sign: Literal["+", "-"]


class BoundUnreachable(_Unreachable):
    low: float
    high: float
