import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import AVIATION

import ridgelab as rl
from ridgelab.cli import console, main
from ridgelab.cli.commands import NAMES
from ridgelab.common import i18n, progress

FILE, FORMULA = str(AVIATION), "y ~ . - year"
RIDGE = ["ridge", FILE, FORMULA]


def process(*words, **environment):
    return subprocess.run(
        [sys.executable, "-m", "ridgelab", *words],
        capture_output=True,
        env=os.environ | environment,
        check=False,
    )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["rigde"], "nearest first, are: ridge"),
        (["--json", *RIDGE], "The command comes first"),
        (["ridge"], "FILE is missing"),
        (["ridge", FILE], "Give a formula"),
        (["ridge", FILE, "y", "~", "x1", "+", "x2"], "between quotes"),
        (["ridge", FILE, "y", "/home/someone", ".", "-", "year"], "between quotes"),
        (["ridge", "absent.csv", FORMULA], "absent.csv"),
        (["ridge", FILE, "y ~ x11"], "x11"),
        ([*RIDGE, "--k", "-1"], "cannot be negative"),
        ([*RIDGE, "--k", "-1e-3"], "cannot be negative"),
        ([*RIDGE, "--k", "nan"], "finite"),
        ([*RIDGE, "--k", "gvc"], "gcv"),
        ([*RIDGE, "--k"], "--k needs a value"),
        ([*RIDGE, "--k", "1", "--k", "2"], "--k is given twice"),
        ([*RIDGE, "--wieghts", "x1"], "Did you mean --weights"),
        ([*RIDGE, "--seed", "one"], "whole number"),
        ([*RIDGE, "--header-row", "1.5"], "--header-row must be a whole number"),
        ([*RIDGE, "--json=perhaps"], "perhaps"),
        ([*RIDGE, "--lang", "fr"], "en, zh, ja"),
        ([*RIDGE, "--drop", "x9"], "x9"),
        ([*RIDGE, "--signs", "x2"], "x2=+"),
        ([*RIDGE, "--figure", "trace"], "-o figure.png"),
        ([*RIDGE, "-o", "report.doc"], ".docx"),
        ([*RIDGE, "--save", "fit.pickle"], ".json"),
        ([*RIDGE, "--save", "same.json", "-o", "./same.json"], "same file"),
        (["trace", FILE, FORMULA, "--step", "small"], "finite number"),
        (["trace", FILE, FORMULA, "-o", "a.png", "--figure", "other"], "r_squared"),
    ],
)
def test_bad_input_gives_one_message_and_status_2(words, cause, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(words) == 2
    out, err = capsys.readouterr()
    assert not out
    assert err.count("ridgelab: ") == 1
    assert cause in err
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no path for standard input")
def test_a_file_on_standard_input_is_not_written_over(tmp_path):
    data = tmp_path / "data.csv"
    data.write_bytes(AVIATION.read_bytes())
    with data.open() as source:
        command = [sys.executable, "-m", "ridgelab", "ols", "-", FORMULA, "-o", str(data)]
        assert subprocess.run(command, stdin=source, capture_output=True, check=False).returncode == 2
    assert data.read_bytes() == AVIATION.read_bytes()


def test_a_study_saved_as_pdf_is_said_to_be_one_figure(tmp_path, capsys):
    assert main(["analyze", FILE, FORMULA, "-o", str(tmp_path / "report.pdf")]) == 0
    err = capsys.readouterr().err
    assert "only the figure 'trace'" in err
    assert "qq" in err


@pytest.mark.parametrize(("stream", "words", "status"), [("stdout", RIDGE, 0), ("stderr", ["ridge"], 2)])
def test_a_closed_stream_changes_no_exit_status(stream, words, status, monkeypatch):
    monkeypatch.setattr(sys, stream, None)
    assert main(words) == status


def test_help_is_a_word_too(capsys):
    assert main(["help", "ridge"]) == 0
    assert "--signs" in capsys.readouterr().out


def entries(words, capsys):
    """The commands or options that a help lists, and its last line."""
    assert main(words) == 0
    out = capsys.readouterr().out
    return set(re.findall(r"^  (?!ridgelab)([-a-z][-\w]*)", out, re.MULTILINE)), out.splitlines()[-1].split()


@pytest.mark.parametrize("lang", ["en", "zh", "ja"])
@pytest.mark.parametrize(
    ("words", "first", "later"),
    [
        (["--help"], {"analyze", "serve"}, set(NAMES)),
        (["analyze", "-h"], {"--k", "--output", "--symbols"}, {"--p-enter", "--header-row", "--seed"}),
        (["liu", "--help"], {"--d", "--save"}, {"--encoding"}),
    ],
)
def test_the_short_help_ends_with_the_command_for_the_long_one(words, first, later, lang, capsys):
    short, (program, *for_all) = entries([*words, "--lang", lang], capsys)
    whole, _last = entries(for_all, capsys)
    assert program == "ridgelab"
    assert first <= short < whole
    assert len(short) <= 15
    assert later <= whole


def test_targets_are_checked_before_the_data_are_read(tmp_path, capsys):
    data = tmp_path / "data.csv"
    data.write_text("not,a\ntable")
    assert main(["ols", str(data), "y ~ x", "-o", str(data)]) == 2
    assert "not written over" in capsys.readouterr().err
    assert data.read_text() == "not,a\ntable"


def test_json_is_all_that_is_printed(tmp_path, capsys):
    assert main([*RIDGE, "--k", "0.08", "--json", "-o", str(tmp_path / "a.txt")]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out) == rl.ridge(rl.Model(FILE, FORMULA), k=0.08).to_dict()
    assert "a.txt" in err


@pytest.mark.parametrize("words", [["--lang", "ja"], ["--lang=ja"]])
def test_usage_errors_follow_lang(words, capsys, monkeypatch):
    catalogues = {"ja": {"{option} needs a value. See '{help}'.": "{option} に値がありません"}}
    monkeypatch.setattr(i18n, "_catalogue", lambda lang: catalogues.get(lang, {}))
    assert main([*RIDGE, *words, "--k"]) == 2
    assert "--k に値がありません" in capsys.readouterr().err


@pytest.mark.parametrize("name", NAMES)
def test_every_command_has_help_with_an_example(name, capsys):
    assert main([name, "--help"]) == 0
    assert capsys.readouterr().out.count(f"ridgelab {name}") >= 2


@pytest.mark.parametrize(("lang", "words"), [("zh", "频数列"), ("ja", "度数の列")])
def test_help_is_in_the_users_language(lang, words, capsys, monkeypatch):
    assert main(["analyze", "--help-all", "--lang", lang]) == 0
    asked = capsys.readouterr().out
    monkeypatch.setenv("LANGUAGE", lang)
    assert main(["help", "analyze", "all"]) == 0
    assert capsys.readouterr().out == asked
    assert words in asked
    assert " the " not in asked


@pytest.mark.parametrize(
    "words",
    [
        ["describe"],
        ["ols", "y ~ x1"],
        ["curve", "y ~ x1"],
        ["nonlinear", "y ~ a*x1^b"],
        ["models", "y ~ x1", "y ~ x2"],
    ],
)
def test_where_gives_what_a_file_of_those_rows_gives(words, tmp_path, capsys):
    header, *rows = Path(FILE).read_text().splitlines()
    (later := tmp_path / "later.csv").write_text("\n".join([header, *rows[4:]]))
    tables = []
    for source in ([FILE, *words[1:], "--where", "year > 1981"], [str(later), *words[1:]]):
        assert main([words[0], *source, "-o", str(tmp_path / "out.csv")]) == 0
        tables.append(re.findall(r"\d\.\d{6}", (tmp_path / "out.csv").read_text("utf-8")))
    assert tables[0] == tables[1] != []


def test_the_list_of_commands_and_the_version(capsys):
    assert main([]) == main(["--help-all"]) == main(["--version"]) == 0
    out = capsys.readouterr().out
    assert all(name in out for name in NAMES)
    assert out.endswith(f"ridgelab {rl.__version__}\n")


def test_an_interrupt_stops_cleanly(capsys, tmp_path, monkeypatch):
    def interrupt(*_progress):
        raise KeyboardInterrupt

    monkeypatch.setattr(progress.Pace, "outlook", interrupt)
    assert main(["analyze", FILE, FORMULA, "--select", "-o", str(tmp_path / "a.html")]) == 130
    assert capsys.readouterr() == ("", "ridgelab: Stopped.\n")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("terminal", "patience", "shown"), [(True, 0, True), (True, 60, False), (False, 0, False)]
)
def test_a_bar_needs_a_terminal_and_long_work(terminal, patience, shown, monkeypatch):
    stream = io.StringIO()
    monkeypatch.setattr(stream, "isatty", lambda: terminal)
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(console, "PATIENCE", patience)
    monkeypatch.setenv("TERM", "xterm")
    with console.progress_bar():
        progress.advance("Reading rows", 1, 3)
    assert ("Reading rows" in stream.getvalue()) == shown


def test_a_legacy_encoding_loses_no_number(tmp_path):
    data = tmp_path / "data.csv"
    data.write_text(AVIATION.read_text().replace("x2", "消费"), encoding="utf-8")
    shown = process("ols", str(data), FORMULA, PYTHONIOENCODING="ascii")
    assert (shown.returncode, shown.stderr) == (0, b"")
    assert b"R^2" in shown.stdout
    assert b"-0.56148" in shown.stdout
    as_json = process("ols", str(data), FORMULA, "--json", PYTHONIOENCODING="ascii")
    assert '"消费"'.encode() in as_json.stdout


@pytest.mark.skipif(os.name == "nt", reason="Windows has no broken pipes of this kind")
def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "ridgelab", *RIDGE]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no device here acts as a full disk")
def test_a_full_disk_gets_a_message():
    with Path("/dev/full").open("wb") as full:
        command = [sys.executable, "-m", "ridgelab", *RIDGE]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, check=False)
    assert done.returncode == 2
    assert done.stderr.startswith(b"ridgelab: The output cannot be written")
    assert done.stderr.count(b"\n") == 1


def test_a_plain_fit_imports_nothing_heavy():
    imports = process(*RIDGE, PYTHONPROFILEIMPORTTIME="1").stderr.decode()
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {
        "matplotlib",
        "pandas",
        "docx",
        "rich.console",
        "babel",
        "scipy.stats",
        "scipy.optimize",
    }
