"""Every command, through the command line, Python and the page's views, beside the simplest peer.

The large table has ten times the rows, terms, levels and groups of the small one. In Python each grows alone.
RIDGELAB_BENCH_JOBS=ridge,lasso picks jobs, and RIDGELAB_BENCH_CPU=1 gives CPU time, for a busy machine.
"""

import io
import json
import os
import shlex
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from contextlib import chdir, redirect_stderr
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from scipy.optimize import curve_fit
from sklearn import cross_decomposition, decomposition, linear_model, pipeline, preprocessing

import ridgelab as rl
from benchmarks.measure import RIDGELAB, print_table
from ridgelab.cli.commands import NAMES
from ridgelab.estimators.registry import estimators_for
from ridgelab.web.choices import Choices
from ridgelab.web.datasets import DataSet
from ridgelab.web.views import VIEWS
from ridgelab.web.work import Work

SMALL = {"rows": 2_000, "terms": 6, "levels": 4, "groups": 50}
CURVE = "size ~ a*exp(b*x1) + c"


class Table:
    """A folder of files: skewed, rounded and correlated predictors, with gaps and uneven levels."""

    def __init__(self, folder, rows, terms, levels, groups):
        rng, self.folder = np.random.default_rng(41), Path(tempfile.mkdtemp(dir=folder))
        self.names = [f"x{j + 1}" for j in range(terms)]
        self.right = " + ".join([*self.names, "region"])
        self.scale = f"mean(x1 to x{terms})"
        x = rng.standard_normal((rows, terms))
        for j in range(1, terms):
            x[:, j] = 0.96 * x[:, j - 1] + 0.28 * x[:, j]
        region = (levels * rng.random(rows) ** 1.5).astype(int)
        signal = x @ (rng.standard_normal(terms) * (rng.random(terms) < 0.6)) + np.sin(region)
        y = signal / signal.std() + rng.standard_t(6, rows)
        frame = pd.DataFrame(20 * np.exp(x / 4), columns=self.names).assign(
            y=y,
            yes=(y > 0.5).astype(int),
            size=3 * np.exp(x[:, 0] / 2) + rng.random(rows),
            region=[f"area {level}" for level in region],
        )
        frame.loc[rng.random(rows) < 0.01, "x2"] = np.nan
        firm, year = np.divmod(np.arange(rows), rows // groups)
        panel = frame.assign(firm=firm, year=1800 + year, y=y + rng.standard_normal(groups)[firm])
        frame.round(3).to_csv(self.folder / "rows.csv", index=False)
        panel.round(3).to_csv(self.folder / "panel.csv", index=False)
        panel[: rows // groups].round(3).to_csv(self.folder / "years.csv", index=False)
        last, rates = 1800 + rows // groups, ",".join(["2%"] * 3)
        texts = {
            "study.toml": f'data = "rows.csv"\nformula = "y ~ {self.right}"\nfocus = ["x1"]\nby = "yes"\n',
            "scenarios.csv": f"scenario,from,to,x1,x3,x4\nsteady,{last},{last + 9},{rates}\n",
            "syntax.sps": f"REGRESSION /DEPENDENT y /METHOD=STEPWISE {' '.join(self.names)}.\n",
        }
        for name, text in texts.items():
            (self.folder / name).write_text(text)
        with chdir(self.folder), redirect_stderr(io.StringIO()):
            rl.ridge(self.model()).save("fit.json")
            rl.ridge(rl.Model("years.csv", "y ~ x1 + x3 + x4")).save("years.json")

    def model(self, response="y", file="rows.csv", **keywords):
        return rl.Model(file, f"{response} ~ {self.right}", **keywords)

    def statsmodels(self, kind=smf.ols, response="y"):
        return kind(f"{response} ~ {self.right}", pd.read_csv("rows.csv")).fit(disp=False)

    def sklearn(self, *steps):
        frame = pd.read_csv("rows.csv").dropna()
        x = pd.get_dummies(frame[[*self.names, "region"]], drop_first=True)
        return pipeline.make_pipeline(preprocessing.StandardScaler(), *steps).fit(x, frame["y"])

    def within(self):
        frame = pd.read_csv("panel.csv").dropna()
        frame[["y", *self.names]] -= frame.groupby("firm")[["y", *self.names]].transform("mean")
        fit = smf.ols(f"y ~ {self.right}", frame).fit
        return fit(cov_type="cluster", cov_kwds={"groups": frame["firm"]})

    def view(self, name, file="rows.csv", method="", curve=(), **variables):
        """From a file that has just been opened."""
        variables = {"response": "y", "predictors": [*self.names, "region"], **variables}
        choices = {"variables": variables, "method": method, "curve": dict(curve)}
        return VIEWS[name](Work(Choices.parse(json.dumps(choices).encode()), DataSet(Path(file), file)))


class Job(NamedTuple):
    name: str
    arguments: str
    """After the first word of the name. {F} is the usual file and formula."""
    python: Callable[[Table], object]
    page: Callable[[Table], object] | None = None
    peer: tuple[str, Callable[[Table], object]] = ("one `OLS`", Table.statsmodels)
    grows: tuple[str, ...] = ("rows", "terms", "levels")


def on_the_model(name, view=None, **more):
    function = getattr(rl, name.replace("-", "_"))
    return Job(name, "{F}", lambda t: function(t.model()), view and (lambda t: t.view(view)), **more)


def fit(name):
    steps = {
        "ridge": [linear_model.RidgeCV(np.logspace(-3, 4, 50))],
        "lasso": [linear_model.LassoCV(cv=10)],
        "elastic-net": [linear_model.ElasticNetCV(cv=10)],
        "pls": [cross_decomposition.PLSRegression(5)],
        "pcr": [decomposition.PCA(5), linear_model.LinearRegression()],
    }.get(name)
    peer = {"peer": (f"`{type(steps[0]).__name__}`", lambda t: t.sklearn(*steps))} if steps else {}
    return on_the_model(name, **peer)._replace(page=lambda t: t.view("fit", method=name))


LOGIT = "`Logit`", lambda t: t.statsmodels(smf.logit, "yes")
WITHIN = "demeaned `OLS`", Table.within
READ = "`read_csv`", lambda t: pd.read_csv("rows.csv").describe()
CURVE_FIT = (
    "`curve_fit`",
    lambda t: curve_fit(
        lambda x, a, b, c: a * np.exp(b * x) + c,
        *pd.read_csv("rows.csv")[["x1", "size"]].T.values,
        [1, 0.1, 0],
    ),
)
ONE_CURVE = {"response": "size", "predictors": ["x1"]}

JOBS = [
    on_the_model("analyze", "chapter"),
    Job(
        "analyze, yes or no",
        "rows.csv 'yes ~ {right}'",
        lambda t: rl.analyze(t.model("yes")),
        lambda t: t.view("chapter", response="yes"),
        LOGIT,
    ),
    Job(
        "analyze, panel",
        "panel.csv 'y ~ {right}'",
        lambda t: rl.analyze(t.model(file="panel.csv")),
        lambda t: t.view("chapter", "panel.csv"),
        WITHIN,
        tuple(SMALL),
    ),
    Job(
        "run, with subgroups",
        "study.toml",
        lambda t: rl.run("study.toml"),
        lambda t: t.view("effects", focus=["x1"], by="yes"),
    ),
    Job("describe", "rows.csv", lambda t: rl.describe("rows.csv"), lambda t: t.view("columns"), READ),
    Job(
        "reliability",
        "rows.csv --define 'S = {scale}'",
        lambda t: rl.reliability("rows.csv", {"S": t.scale}),
        lambda t: t.view("scales", named=[{"name": "S", "scoring": "mean", "items": t.names}]),
        READ,
    ),
    on_the_model("correlations"),
    on_the_model("residuals", "residuals"),
    on_the_model("collinearity", "diagnosis"),
    on_the_model("trace", "trace"),
    Job(
        "mediation",
        "{F} --focus x1 --mediators x2,x3",
        lambda t: rl.mediation(t.model(), "x1", ["x2", "x3"]),
        lambda t: t.view("effects", focus=["x1"], mediators=["x2", "x3"]),
    ),
    on_the_model("path-analysis"),
    *(fit(name) for name in estimators_for("gaussian")),
    Job(
        "ols, absorbed",
        "panel.csv 'y ~ {right}' --absorb firm,year",
        lambda t: rl.ols(t.model(file="panel.csv", absorb=["firm", "year"])),
        lambda t: t.view("fit", "panel.csv", "ols"),
        WITHIN,
        tuple(SMALL),
    ),
    Job(
        "logistic",
        "rows.csv 'yes ~ {right}'",
        lambda t: rl.logistic(t.model("yes")),
        lambda t: t.view("fit", response="yes"),
        LOGIT,
    ),
    Job(
        "models",
        "rows.csv 'y ~ x1' 'y ~ {right}'",
        lambda t: rl.models("rows.csv", ["y ~ x1", f"y ~ {t.right}"]),
    ),
    on_the_model("k-rules", "rules"),
    on_the_model("compare", "estimators"),
    *(
        Job(
            f"{draw.__name__}, 100 times",
            "{F} --replications 100",
            lambda t, draw=draw: draw(t.model(), replications=100),
        )
        for draw in (rl.simulate, rl.bootstrap)
    ),
    Job(
        "curve",
        "rows.csv 'size ~ x1'",
        lambda t: rl.curve("rows.csv", "size ~ x1"),
        lambda t: t.view("families", **ONE_CURVE),
        CURVE_FIT,
        ("rows",),
    ),
    Job(
        "nonlinear",
        f"rows.csv '{CURVE}'",
        lambda t: rl.nonlinear("rows.csv", CURVE),
        lambda t: t.view("nonlinear", curve={"model": CURVE}, **ONE_CURVE),
        CURVE_FIT,
        ("rows",),
    ),
    Job("spss", "syntax.sps --data rows.csv", lambda t: rl.spss("syntax.sps", "rows.csv")),
    Job(
        "predict",
        "fit.json rows.csv -o new.csv",
        lambda t: rl.predict("fit.json", "rows.csv").save("new.csv"),
        peer=("`to_csv`", lambda t: pd.read_csv("rows.csv").to_csv("new.csv")),
    ),
    Job(
        "forecast",
        "years.json scenarios.csv",
        lambda t: rl.forecast("years.json", "scenarios.csv"),
        peer=("`OLS` of the series", lambda t: smf.ols("y ~ x1 + x3 + x4", pd.read_csv("years.csv")).fit()),
        grows=("rows",),
    ),
]


def clock():
    if os.environ.get("RIDGELAB_BENCH_CPU"):
        return time.process_time() + sum(os.times()[2:4])
    return time.perf_counter()


def seconds(work, table):
    with chdir(table.folder):
        start = clock()
        work(table)
        return clock() - start


def row(job, small, large, grown, peers):
    def command(table):
        usual = f"rows.csv 'y ~ {table.right}'"
        words = shlex.split(job.arguments.format(F=usual, right=table.right, scale=table.scale))
        subprocess.run([RIDGELAB, job.name.split(",")[0], *words], check=True, capture_output=True)

    def python(table):
        return str(job.python(table))

    seconds(python, small)  # For the imports.
    base = seconds(python, small)
    growth = [f"{seconds(python, grown[name]) / base:.1f}" if name in job.grows else "" for name in SMALL]
    pages = [seconds(job.page, table) for table in (small, small, large)][1:] if job.page else []
    name, peer = job.peer
    if name not in peers:
        peers[name] = [seconds(peer, table) for table in (small, large)][1]
    commands = [seconds(command, table) for table in (small, large)]
    return job.name, both(commands), both(pages), f"{base:.2f}", *growth, f"{peers[name]:.2f}, {name}"


def both(times):
    return " / ".join(f"{each:.2f}" if each < 1 else f"{each:.1f}" for each in times)


def main():
    assert {job.name.split(",")[0] for job in JOBS} == set(NAMES) - {"serve"}, "A command has no job."
    chosen = os.environ.get("RIDGELAB_BENCH_JOBS")
    jobs = [job for job in JOBS if not chosen or job.name.split(",")[0] in chosen.split(",")]
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        tenfold = {name: 10 * size for name, size in SMALL.items()}
        small, large = Table(folder, **SMALL), Table(folder, **tenfold)
        grown = {name: Table(folder, **SMALL | {name: tenfold[name]}) for name in SMALL}
        sizes, peers = ", ".join(f"{size:,} {name}" for name, size in SMALL.items()), {}
        print_table(
            f"Seconds for a small table ({sizes}) / a large one, and Python's growth with each",
            ["Job", "Command", "Page", "Python, small", *(f"× {name}" for name in SMALL), "Peer, large"],
            (row(job, small, large, grown, peers) for job in jobs),
        )
