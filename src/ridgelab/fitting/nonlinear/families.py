"""SPSS's eleven curve families. Each is a straight line or a polynomial after its transforms."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CurveFamily:
    """The texts are in the formula language, with the predictor t, the response y and the upper bound u."""

    name: str
    equation: str
    terms: tuple[str, ...]
    """What the transformed response is regressed on, beside a constant."""
    transform: str = "y"
    inverse: str | None = None
    """The response, given its transform z."""
    exponentiated: tuple[str, ...] = ()
    """The parameters that are exp of a coefficient of the regression."""

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(f"b{i}" for i in range(len(self.terms) + 1))


FAMILIES = {
    family.name: family
    for family in (
        CurveFamily("linear", "b0 + b1*t", ("t",)),
        CurveFamily("logarithmic", "b0 + b1*ln(t)", ("ln(t)",)),
        CurveFamily("inverse", "b0 + b1/t", ("1/t",)),
        CurveFamily("quadratic", "b0 + b1*t + b2*t^2", ("t", "t^2")),
        CurveFamily("cubic", "b0 + b1*t + b2*t^2 + b3*t^3", ("t", "t^2", "t^3")),
        CurveFamily("compound", "b0*b1^t", ("t",), "ln(y)", "exp(z)", ("b0", "b1")),
        CurveFamily("power", "b0*t^b1", ("ln(t)",), "ln(y)", "exp(z)", ("b0",)),
        CurveFamily("s", "exp(b0 + b1/t)", ("1/t",), "ln(y)", "exp(z)"),
        CurveFamily("growth", "exp(b0 + b1*t)", ("t",), "ln(y)", "exp(z)"),
        CurveFamily("exponential", "b0*exp(b1*t)", ("t",), "ln(y)", "exp(z)", ("b0",)),
        CurveFamily(
            "logistic", "1/(1/u + b0*b1^t)", ("t",), "ln(1/y - 1/u)", "1/(1/u + exp(z))", ("b0", "b1")
        ),
    )
}
