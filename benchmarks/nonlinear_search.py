"""How often `nonlinear` finds the lowest minimum of models that have many, and what it says when not.

The reference is the minimum that SciPy reaches from the values that made the data. A fit is wrong if it
is called converged and its RSS is more than 0.1% above that.
"""

import time
from collections import Counter

import numpy as np
from scipy.optimize import least_squares

import ridgelab as rl
from benchmarks.measure import print_table
from ridgelab.model.formula.evaluate import evaluate
from ridgelab.model.formula.parser import parse_expression
from ridgelab.model.formula.tree import names_in

SEEDS = range(100, 103)
GAUSS = "a#*exp(-(x - m#)^2/(2*s#^2))"
LORENTZ = "a#/(1 + ((x - m#)/s#)^2)"
AREA = "a#*s#/(pi*((x - m#)^2 + s#^2))"
SECH = "a#/cosh((x - m#)/s#)^2"
VOIGT = "a#*(h/(1 + ((x - m#)/s#)^2) + (1 - h)*exp(-log(2)*((x - m#)/s#)^2))"
WAVE = "a#*sin(w#*x + p#)"


def summed(terms, background="c"):
    return " + ".join([background, *(term.replace("#", str(i)) for i, term in enumerate(terms))])


def numbered(**values):
    return {f"{name}{i}": value for name, row in values.items() for i, value in enumerate(row)}


def peaks(*shapes, apart=(2.5, 7), rows=150, signs=1, background="c"):
    """Neighbours lie `apart` by so many of their mean widths."""

    def make(random):
        widths = random.uniform(0.6, 1.4, len(shapes))
        gaps = random.uniform(*apart, len(shapes) - 1) * (widths[1:] + widths[:-1]) / 2
        places = np.cumsum([random.uniform(4, 8), *gaps])
        unit, order = 300 / (places[-1] + random.uniform(4, 8)), random.permutation(len(shapes))
        heights = random.uniform(0.5, 3, len(shapes)) * signs
        truth = numbered(a=heights, m=400 + unit * places[order], s=unit * widths[order], h=widths - 0.5)
        return summed(shapes, background), np.linspace(400, 700, rows), {"c": 0.2, "h": 0.4, **truth}, 0.01

    return make


def waves(expression, count):
    def make(random):
        truth = numbered(
            a=random.uniform(0.5, 2, count),
            w=np.sort(random.uniform(0.3, 9, count)),
            p=random.uniform(-3, 3, count),
            k=random.uniform(0.03, 0.2, count),
        )
        return expression, np.linspace(0, 20, 200), {"c": 1, "h": 0.6, **truth}, 0.03

    return make


def decays(count):
    def make(random):
        rates = 0.05 * np.cumprod(random.uniform(3, 7, count))
        truth = numbered(a=random.uniform(1, 4, count), k=rates)
        return summed(["a#*exp(-k#*x)"] * count), np.geomspace(0.002, 30, 100), {"c": 0.5, **truth}, 0.001

    return make


CASES = {
    "2 Gaussian peaks": peaks(*[GAUSS] * 2),
    "4 Gaussian peaks": peaks(*[GAUSS] * 4),
    "6 Gaussian peaks": peaks(*[GAUSS] * 6),
    "4 overlapping Gaussian peaks": peaks(*[GAUSS] * 4, apart=(1.8, 3)),
    "4 narrow peaks in 2,000 rows": peaks(*[GAUSS] * 4, apart=(3, 50), rows=2000),
    "5 Lorentzian peaks": peaks(*[LORENTZ] * 5, apart=(1.5, 6)),
    "3 Lorentzian peaks by area": peaks(*[AREA] * 3),
    "3 pseudo-Voigt peaks": peaks(*[VOIGT] * 3),
    "3 pseudo-Voigt peaks, each of its own shape": peaks(*[VOIGT.replace("h", "h#")] * 3),
    "4 dips": peaks(*[GAUSS] * 4, signs=-1),
    "3 peaks and 2 dips": peaks(*[GAUSS] * 5, signs=(1, -1, 1, -1, 1)),
    "4 peaks of three shapes": peaks(GAUSS, LORENTZ, GAUSS, SECH),
    "2 peaks on a decay": peaks(GAUSS, GAUSS, apart=(1.8, 4), background="10*c*exp(-h*(x - 400)/50)"),
    "3 dips on a slope": peaks(*[LORENTZ] * 3, signs=-1, background="c + h*x/50"),
    "sum of 4 waves": waves(summed([WAVE] * 4), 4),
    "sum of 2 damped waves": waves(summed([WAVE + "*exp(-k#*x)"] * 2), 2),
    "product of 2 waves": waves("a0*sin(w0*x + p0)*cos(w1*x + p1)", 2),
    "product of 3 waves": waves("a0*sin(w0*x + p0)*sin(w1*x + p1)*sin(w2*x + p2)", 3),
    "modulated wave": waves("c + a0*(1 + h*cos(w0*x + p0))*sin(w1*x + p1)", 2),
    "sum of 3 exponentials": decays(3),
    "sum of 4 exponentials": decays(4),
}


def trial(case, seed, poor_start=False):
    """The fit of one sample, and the reference RSS. A poor start has each value off by about a third."""
    random = np.random.default_rng(seed)
    text, x, truth, noise = CASES[case](random)
    expression = parse_expression(text)
    truth = {name: truth[name] for name in names_in(expression) if name in truth}

    def curve(values):
        return evaluate(expression, {"x": x, "pi": np.pi, **dict(zip(truth, values, strict=True))})

    mean = curve(truth.values())
    y = mean + noise * np.ptp(mean) * random.normal(size=len(x))
    reference = 2 * least_squares(lambda values: curve(values) - y, list(truth.values()), x_scale="jac").cost
    start = {name: value * random.lognormal(0, 0.3) for name, value in truth.items()} if poor_start else None
    return rl.nonlinear({"x": x, "y": y}, f"y ~ {text}", start=start), reference


def outcome(fit, reference):
    if not fit.converged:
        return "not converged"
    return "found" if fit.summary.rss <= reference * 1.001 else "wrong"


def scores(case, poor_start):
    began = time.process_time()
    counts = Counter(outcome(*trial(case, seed, poor_start)) for seed in SEEDS)
    seconds = (time.process_time() - began) / len(SEEDS)
    return case, counts["found"], counts["not converged"], counts["wrong"], f"{seconds:.1f}"


def main():
    header = ("Model", "Found", "Not converged", "Wrong", "CPU seconds a fit")
    for title, poor_start in (("no start", False), ("a poor start", True)):
        print_table(
            f"{len(SEEDS)} samples with {title}", header, (scores(case, poor_start) for case in CASES)
        )
