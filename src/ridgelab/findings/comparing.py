"""What a comparison, a simulation and a bootstrap can find."""

from ridgelab.findings import Finding


class EstimatorsLeftOut(Finding):
    methods: list[str]
    k: list[float | str | None]
    """For each method, what tells one ridge from another."""


class NotCrossValidated(Finding):
    count: int


class LeastCvError(Finding):
    method: str
    k: float | str | None
    rmse: float
    scheme: str


class SignsDisagree(Finding):
    terms: list[str]


class BestFixedK(Finding):
    k: float
    relative_mse: float


class LeastSimulatedError(Finding):
    method: str
    k: float | str | None
    relative_mse: float


class TruthFromLeastSquares(Finding):
    pass


class SpreadIsNotConfidence(Finding):
    pass


class SignsVary(Finding):
    terms: list[str]
    share: float


class KVaries(Finding):
    rule: str
    zero_rate: float


class ResamplesSkipped(Finding):
    count: int
    total: int


class ResamplesIgnoreOrder(Finding):
    """The rows are a series or a panel, and were drawn as if they were independent."""
