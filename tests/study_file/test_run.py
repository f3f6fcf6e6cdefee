"""A study file does what the command would."""

import json
import re
import shutil
from pathlib import Path

import pytest

import ridgelab as rl
from ridgelab.cli import main
from ridgelab.study_file.plan import KEYS

EXAMPLES = Path(__file__).parents[2] / "examples"
HEAD = 'data = "aviation.csv"\nformula = "y ~ x1 + x2 + x3"\n'


@pytest.fixture
def folder(tmp_path):
    for name in ("aviation.csv", "aviation-scenarios.csv"):
        shutil.copy(EXAMPLES / name, tmp_path)
    return tmp_path


def written(folder, text, encoding="utf-8"):
    (folder / "study.toml").write_bytes(text.encode(encoding))
    return folder / "study.toml"


def printed(capsys, *words):
    assert main([str(word) for word in words]) == 0
    return json.loads(capsys.readouterr().out)


def test_it_gives_what_the_command_gives_with_paths_taken_from_the_file(folder, capsys):
    file = written(
        folder,
        """data = "aviation.csv"
        formula = "y ~ . - year"
        k = "trace"
        drop = ["x1"]
        header-row = 1
        missing = [-99]
        scenarios = "aviation-scenarios.csv"
        signs = {x2 = "+"}
        bounds = {x4 = [0, inf]}
        save = "fit.json"
        """,
    )
    flags = "--k trace --drop x1 --header-row 1 --missing=-99 --signs x2=+ --bounds x4=0: --json --scenarios"
    command = ["analyze", folder / "aviation.csv", "y ~ . - year", *flags.split()]
    wanted = printed(capsys, *command, folder / "aviation-scenarios.csv")
    assert printed(capsys, "run", file, "--json") == wanted == rl.run(file).to_dict()
    assert rl.load(folder / "fit.json").ridge_k == wanted["fit"]["summary"]["k"]


def test_its_keys_are_the_options_of_the_command(capsys):
    assert main(["analyze", "--help-all", "--lang", "en"]) == 0
    flags = re.findall(r"^ +(?:-\w, )?--([\w-]+)", capsys.readouterr().out, re.MULTILINE)
    assert {flag.replace("-", "_") for flag in flags} - {"help", "help_all"} == set(KEYS[2:])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_it_is_read_as_notepad_saves_it_and_keys_need_no_quotes(folder, encoding):
    data = (folder / "aviation.csv").read_text().replace("x1", "国民收入", 1).replace("x2", "消费额", 1)
    (folder / "民航.csv").write_text(data, encoding="utf-8")
    text = """# 这是民航客运量的研究, a = 1
    data = '民航.csv'
    formula = "y ~ 国民收入 + 消费额"
    output = "chapter.txt"
    lang = "zh"
    [symbols]
    国民收入 = "GNI"
    """
    rl.run(written(folder, text.replace("\n", "\r\n"), encoding))
    assert re.search("国民收入.*GNI|GNI.*国民收入", (folder / "chapter.txt").read_text(encoding="utf-8"))


def test_scenarios_may_stand_in_it_as_rows_or_as_tables(folder):
    rows = 'scenarios = [["scenario", "from", "to", "x1", "x2", "x3"], ["a", 1994, 1995, "5%", "4%", "1%"]]'
    tables = '[[scenarios]]\nscenario = "a"\nfrom = 1994\nto = 1995\nx1 = "5%"\nx2 = "4%"\nx3 = "1%"'
    frame = [{"scenario": "a", "from": 1994, "to": 1995, "x1": "5%", "x2": "4%", "x3": "1%"}]
    wanted = rl.analyze(rl.Model(folder / "aviation.csv", "y ~ x1 + x2 + x3"), scenarios=frame).forecast
    for text in (rows, tables):
        assert rl.run(written(folder, HEAD + text)).forecast.to_dict()["paths"] == wanted.to_dict()["paths"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (HEAD + "foccus = ['x1']", "Did you mean 'focus'"),
        ('file = "a.csv"', "Did you mean 'data'?"),
        (HEAD + "zzz = 1", "unknown key 'zzz'"),
        ('data = "aviation.csv"', "has no formula"),
        (HEAD + "k = 1\nk = 2", "Line 4 .* a second time"),
        (HEAD + "lang = “zh”", "Line 3 .* half-width"),
        (HEAD + "lang = zh", "Line 3 .* between quotes"),
        (HEAD + 'output = "C:\\Users\\a.docx"', "single quotes"),
        (HEAD + 'output = "thesis\\new.docx"', "single quotes"),
        (HEAD + 'select = "no"', "select cannot be 'no'"),
        (HEAD + "weights = ['x1', 'x2']", "weights cannot be"),
        (HEAD + "[symbols]\nx1 = 'A'\nwhere = 'year > 1980'", r"'where' stands below \[symbols\]"),
        (HEAD + "[define]\nz = 'x1 / x2'\nwhere = 'year > 1980'", r"'where' stands below \[define\]"),
        (HEAD + "output = 'aviation.csv'", "is an input"),
        (HEAD + "k = " + "[" * 5000, "cannot be read"),
        ('{"ridgelab_study": 7}', "is not a study"),
    ],
)
def test_a_mistake_is_named(folder, text, said):
    with pytest.raises(rl.RidgelabError) as refusal:
        rl.run(written(folder, text))
    assert re.search(said, refusal.value.message("en"))


def test_a_refusal_names_the_key_in_the_language_of_the_file(folder, capsys):
    assert main(["run", str(written(folder, HEAD + 'lang = "ja"\npenalty = 1'))]) == 2
    said = capsys.readouterr().err
    assert 'method = "lasso"' in said
    assert not said.isascii()


def test_a_study_that_the_release_saved_runs_whole(folder):
    file = Path(shutil.copy(Path(__file__).parent / "fixtures" / "format-1.json", folder))
    model = rl.Model(folder / "aviation.csv", "y ~ x1 + x2 + x3 + x4 + ln(x5)", where="year >= 1979")
    wanted = rl.analyze(model, k=0.08, drop="x1", scenarios=json.loads(file.read_text())["scenarios"])
    found = rl.run(file).to_dict()
    assert found["fit"]["terms"] == wanted.to_dict()["fit"]["terms"]
    assert found["forecast"]["paths"] == wanted.to_dict()["forecast"]["paths"]
    (folder / "aviation.csv").write_text("A title\n" + (EXAMPLES / "aviation.csv").read_text())
    with pytest.raises(rl.OptionError, match="header_row"):
        rl.run(file)


def test_a_report_whose_command_suits_no_shell_is_reproduced_by_a_file(folder):
    (folder / "a$b.csv").write_text((folder / "aviation.csv").read_text())
    study = rl.analyze(rl.Model(folder / "a$b.csv", "y ~ x1 + x2 + x3", time="year"), k=0.05, drop=["x3"])
    report = study.save(folder / "a.md", lang="en", digits=3, symbols={"y": "C"}).read_text(encoding="utf-8")
    text = re.search(r"```\w*\n(data = .*?)```", report, re.DOTALL)[1]
    rl.run(written(folder, 'output = "b.md"\nlang = "en"\n' + text))
    assert (folder / "b.md").read_text(encoding="utf-8") == report


def test_only_what_a_file_gives_away_is_a_warning(folder, caplog):
    rl.run(written(folder, HEAD + 'method = "ols"\noutput = "study.txt"\nsave = "fit.json"'))
    assert [record.getMessage().partition(": ")[0] for record in caplog.records] == [str(folder / "fit.json")]
