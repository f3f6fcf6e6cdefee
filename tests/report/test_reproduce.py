"""Running what a report says will reproduce it gives the same numbers."""

import json
import math
import shlex
import shutil
import subprocess
from types import SimpleNamespace

import numpy as np
import pytest
from support import AVIATION, SMALL

import ridgelab as rl
from ridgelab import report
from ridgelab.cli import main
from ridgelab.common import lists
from ridgelab.report import reproduce
from ridgelab.report.document import Code

STUDIES = {
    "correlations": rl.correlations,
    "ols": lambda model: rl.ols(model, level=0.9),
    "one-tailed": lambda model: rl.correlations(model, one_tailed=True),
    "blocks": lambda model: rl.ols(model, blocks=[["x4", "x2"], ["x3"]]),
    "collinearity": lambda model: rl.collinearity(model, centred=True),
    "default trace": rl.trace,
    "even trace": lambda model: rl.trace(model, start=0.1, stop=0.75, step=0.1),
    "uneven trace": lambda model: rl.trace(model, k=[0, 1e-7, 1 / 3]),
    "ridge at 0": lambda model: rl.ridge(model, k=0),
    "ridge": lambda model: rl.ridge(model, k=np.float64(1 / 7)),
    "ridge by signs": lambda model: rl.ridge(model, signs={"x2": 1}, bounds={"x4": (-1.5, math.inf)}),
    "analyze": lambda model: rl.analyze(model, select=True, keep=["x3"], signs={"x2": "+"}, seed=3),
}


def code_of(result):
    return [block.text for block in report.build(result).blocks if isinstance(block, Code)][-1]


def numbers(record):
    """Without the echo of the options, which Python and the command line spell differently."""
    if isinstance(record, dict):
        return {key: numbers(value) for key, value in record.items() if key not in ("signs", "bounds")}
    return record


@pytest.fixture
def awkward(tmp_path):
    """A model whose file, formula and dropped term all need quoting, and whose rows depend on that term."""
    lines = AVIATION.read_text().replace(",", ";").replace("x1", "it's $1, (net").splitlines()
    cells = lines[4].split(";")
    lines[4] = ";".join([*cells[:2], "-999", *cells[3:]])
    path = tmp_path / "民航 data.csv"
    path.write_text("\n".join(lines).replace("x5", "入境"), encoding="gb18030")
    formula = "y ~ `it's $1, (net` + x2 + x3 + x4 + log(入境)"
    model = rl.Model(path, formula, weights="year", encoding="gb18030", separator=";", missing=["-999"])
    assert model.n == 15
    return model.drop("it's $1, (net")


@pytest.mark.parametrize("study", STUDIES.values(), ids=STUDIES)
def test_the_command(study, awkward, capsys, tmp_path):
    result = study(awkward)
    if result.kind == "study":  # No quoting of these names suits every shell.
        (tmp_path / "study.toml").write_text(code_of(result), encoding="utf-8")
        program, *words = "ridgelab", "run", str(tmp_path / "study.toml")
    else:
        program, *words = shlex.split(code_of(result))
    assert (program, main([*words, "--json"])) == ("ridgelab", 0)
    assert numbers(json.loads(capsys.readouterr().out)) == numbers(result.to_dict())


@pytest.mark.parametrize("study", STUDIES.values(), ids=STUDIES)
@pytest.mark.parametrize("arrays", [False, True])
def test_the_python(study, arrays):
    table = np.genfromtxt(AVIATION, delimiter=",", skip_header=1)
    X, y, weights = table[:, 2:], table[:, 1], table[:, 0]
    data = {"y": y, "w": weights} | {f"x{index + 1}": X[:, index] for index in range(5)}
    model = rl.Model.from_arrays(X, y, weights=weights) if arrays else rl.Model(data, "y ~ .", weights="w")
    result = study(model.drop("x1"))
    *steps, last = code_of(result).splitlines()
    space = {"X": X, "y": y, "weights": weights, "data": data}
    exec("\n".join([*steps, f"again = {last}"]), space)  # noqa: S102
    assert numbers(space["again"].to_dict()) == numbers(result.to_dict())


@pytest.mark.parametrize("command", ["stepwise", "ridge", "latent-root"])
def test_the_command_of_a_fit_with_its_rows(command, capsys):
    assert main([command, str(AVIATION), "y ~ . - year", "--rows"]) == 0
    first = capsys.readouterr().out
    _program, *words = shlex.split(first.splitlines()[-1])
    assert main(words) == 0
    assert capsys.readouterr().out == first


def test_an_ordinary_command_suits_every_shell(monkeypatch):
    monkeypatch.chdir(AVIATION.parent)
    fit = rl.ridge(rl.Model(AVIATION.name, "y ~ . - year"), k=0.08)
    assert code_of(fit) == 'ridgelab ridge aviation.csv "y ~ . - year" --k 0.08'


def printed(monkeypatch, system, *arguments, **options):
    monkeypatch.setattr(reproduce, "os", SimpleNamespace(name=system))
    blocks = reproduce.reproducing_command("ols", arguments, options)
    return [block.text for block in blocks if isinstance(block, Code)]


@pytest.mark.parametrize("system", ["posix", "nt"])
@pytest.mark.parametrize(
    ("where", "quoted"),
    [("year != 1980", '"year != 1980"'), ('g == "R&D" | g == "a b"', "\"g == 'R&D' | g == 'a b'\"")],
)
def test_an_ordinary_condition_suits_every_shell(monkeypatch, system, where, quoted):
    assert printed(monkeypatch, system, where=where) == [f"ridgelab ols --where {quoted}"]


@pytest.mark.parametrize(
    ("text", "prompt", "powershell"),
    [
        ("`a b` > $1", '"`a b` > $1"', "'`a b` > $1'"),
        ("`it's` + 所谓“收入”", '"`it\'s` + 所谓“收入”"', "'`it''s` + 所谓“收入”'"),
        ("50%path%", '"50%"p"ath%"', "'50%path%'"),
        ('g == "R&D"', '"g == ""R&D"""', '\'"g == ""R&D"""\''),
        ("a b\\", '"a b\\\\"', "'\"a b\\\\\"'"),
    ],
)
def test_windows_gets_a_command_for_each_shell_where_they_differ(monkeypatch, text, prompt, powershell):
    first, second = printed(monkeypatch, "nt", text)
    assert first == f"ridgelab ols {prompt}"
    assert f"ridgelab ols {powershell}" in second
    assert ("'Legacy'" in second) == ('"' in powershell)


AWKWARD = [
    "`a b` ~ x",
    "y ~ $x + $(b)",
    "it's ‘a’ “b”",
    'a=="b c"',
    "a b\\",
    "a\\$b!c",
    "-1,2",
    "",
    "a&b;c|d",
    "007",
]


@pytest.mark.parametrize(
    ("shell", "system", "setup"),
    [
        ("sh", "posix", ""),
        ("pwsh", "nt", ""),
        ("pwsh", "nt", "$PSNativeCommandArgumentPassing = 'Legacy'"),  # As in Windows PowerShell 5.1.
    ],
)
def test_the_shell_passes_on_each_word_as_it_was(monkeypatch, shell, system, setup):
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    lines = [printed(monkeypatch, system, "d.csv", x=text)[-1] for text in AWKWARD]
    script = "\n".join([setup, *lines]).replace("ridgelab ols d.csv", "env printf '%s\\n'")
    done = subprocess.run([shell, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.replace("--x\n", "").replace("--x=", "").splitlines() == AWKWARD


def test_data_in_memory_are_not_called_a_file():
    assert "read from" not in rl.ols(rl.Model(SMALL, "y ~ a")).text()


@pytest.mark.parametrize("lang", ["zh", "ja"])
def test_the_command_gives_the_report_in_its_own_language(lang):
    assert rl.ols(rl.Model(AVIATION, "y ~ x1")).text(lang=lang).endswith(f" --lang {lang}")


NUMPY_OPTIONS = {
    "ridge": {"k": np.float64(0.1)},
    "analyze": {"k": np.int64(1), "select": np.True_, "keep": np.array(["x1", "x2"]), "seed": np.int64(2)},
    "ols": {"level": np.float32(0.75)},
    "trace": {"k": np.array([0, 0.5])},
    "stepwise": {"keep": np.array(["x1", "x2"]), "p_enter": np.float64(0.01)},
    "generalized_ridge": {"k": np.full(5, 0.1)},
    "pcr": {"components": np.int64(2)},
    "liu": {"d": np.float64(0.5)},
    "compare": {"k": np.float64(0.1)},
    "simulate": {"coefficients": np.arange(5.0), "sigma": np.float64(9), "replications": np.int64(10)},
    "bootstrap": {"k": np.float64(0.1), "replications": np.int64(10)},
}


@pytest.mark.parametrize("name", NUMPY_OPTIONS)
def test_numpy_values_give_the_report_that_plain_ones_do(name):
    function, options = getattr(rl, name), NUMPY_OPTIONS[name]
    model, plain = rl.Model(AVIATION, "y ~ . - year"), {key: value.tolist() for key, value in options.items()}
    assert function(model, **options).text() == function(model, **plain).text()


def test_the_items_of_a_list_are_read_back_whatever_their_names():
    names = ["ln(强度(吨/元))", "ln(a`b)", "ln(c`d)", "a,b", "(open", "年龄，周岁"]
    symbols = {name: f"x_{at},t" for at, name in enumerate(names)}
    _, code = reproduce.reproducing_command("analyze", [], {"drop": names, "symbols": symbols})
    *_, dropped, _, pairs = shlex.split(code.text)
    assert (lists.items(dropped), lists.pairs("--symbols", pairs, "")) == (names, symbols)
    assert dropped.startswith("ln(强度(吨/元)),")
