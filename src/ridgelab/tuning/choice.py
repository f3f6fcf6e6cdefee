"""From the user's `k`, a number or the name of a rule, to a number and the findings behind it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ridgelab.findings import Finding
from ridgelab.numerics.search import largest_k
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.tuning import trace_rule
from ridgelab.tuning.expectations import Expectation, Expectations
from ridgelab.tuning.folds import Sample
from ridgelab.tuning.guard import rows_are_scarce
from ridgelab.tuning.minimizers import gcv_k
from ridgelab.tuning.needs import has_least_squares
from ridgelab.tuning.rules import Rule, rule_or_number

TRACE_END = 1.0
"""Where a trace customarily ends. A k past this, the cap and the fit's own is out of reach."""


@dataclass(frozen=True)
class Choice:
    k: float
    rule: str | None = None
    findings: tuple[Finding, ...] = ()


def default_rule(spectrum: Spectrum, *, reading: bool) -> str:
    """`trace` where the trace is being read and least squares can cap it, and otherwise `gcv`."""
    return "trace" if reading and has_least_squares(spectrum) else "gcv"


def plain_k(sample: Sample, k: float | str, expectations: Expectations = ()) -> float:
    """The number that `k` stands for on this sample, without the findings."""
    wanted = rule_or_number(k)
    if not isinstance(wanted, Rule):
        return wanted
    if wanted.name != "trace":
        return wanted(sample)
    wanted.check(sample.spectrum)
    return trace_rule.trace_choice(sample.spectrum, expectations).k


def choose_k(sample: Sample, k: float | str | None, expectations: Expectations = ()) -> Choice:
    """With no `k`, the rule is `gcv`, or `trace` if anything is expected of the coefficients."""
    spectrum = sample.spectrum
    k = default_rule(spectrum, reading=bool(expectations)) if k is None else k
    wanted, value = rule_or_number(k), plain_k(sample, k, expectations)
    rule = wanted.name if isinstance(wanted, Rule) else None
    findings = [
        *(_about_rule(spectrum, rule, value, expectations) if rule else ()),
        *(_delivery(spectrum, expectation, value) for expectation in expectations),
    ]
    if trace_rule.is_rejected(spectrum, value):
        findings.append(Finding("k_rejected", k=value, cap=trace_rule.cap(spectrum)))
    return Choice(value, rule, tuple(findings))


def _about_rule(spectrum: Spectrum, rule: str, k: float, expectations: Expectations) -> Iterator[Finding]:
    if rule == "trace" and (read := trace_rule.trace_choice(spectrum, expectations)).capped:
        yield Finding("k_capped", cap=read.cap, steady_k=read.steady_k)
    if rule == "gcv" and rows_are_scarce(spectrum) and k > (unguarded := gcv_k(spectrum)):
        yield Finding("gcv_raised", gcv_k=unguarded, k=k, df_residual=spectrum.df_residual)
    if k >= largest_k(spectrum.values):
        yield Finding("k_unbounded", rule=rule)


def _delivery(spectrum: Spectrum, expectation: Expectation, k: float) -> Finding:
    """The smallest k that delivers an expectation and whether `k` does, or that no k in reach does."""
    smallest, cap = trace_rule.delivering_k(spectrum, expectation), trace_rule.cap(spectrum)
    details: dict[str, object] = {"term": expectation.term}
    if expectation.kind == "sign":
        details["sign"] = "+" if expectation.high > 0 else "-"
    else:
        details |= {"low": expectation.low, "high": expectation.high}
    reach = max(TRACE_END, k, cap if np.isfinite(cap) else 0.0)
    if smallest > reach:
        remote = smallest if np.isfinite(smallest) else None
        return Finding(
            f"{expectation.kind}_unreachable", **details, k=None, searched_to=reach, remote_k=remote
        )
    met = bool(trace_rule.expectation_margin(spectrum, expectation, np.array([k]))[0] >= 0)
    return Finding(f"{expectation.kind}_reachable", **details, k=smallest, beyond_cap=smallest > cap, met=met)
