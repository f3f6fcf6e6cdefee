"""What each curve of a ridge trace does. Coefficients are standardized."""

from ridgelab.findings import Finding


class _Curve(Finding):
    term: str
    at_zero: float
    settled: float
    k: float
    """Where the whole trace has settled."""


class _SmallCurve(_Curve):
    p_value: float


class CurveSteady(_Curve):
    pass


class CurveTiny(_SmallCurve):
    pass


class CurveSinks(_SmallCurve):
    pass


class CurveGrows(_Curve):
    pass


class CurveChangesSign(_Curve):
    pass


class CurveSettles(_Curve):
    pass


class CurveStandsIn(_Curve):
    partner: str


class TraceCalm(Finding):
    pass


class TraceWild(Finding):
    pass


Curve = _Curve
SmallCurve = _SmallCurve
