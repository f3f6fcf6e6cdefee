import json
import re
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scripts import estimates, refusal, run
from support import AVIATION, SMALL

import ridgelab as rl
from ridgelab.cli import main
from ridgelab.spss_syntax import script

RIDGE = "RIDGEREG DEP=y /ENTER a b /K=0.1."
AT_POINT_ONE = pytest.approx({"(Intercept)": 0.75326603, "a": 0.80282139, "b": 1.16867505})


@pytest.mark.parametrize(
    "syntax",
    [
        "ridgereg enter=A,b/k .1/dep y",
        "RIDGEREG DEP=y\r\n  /ENTER a TO b /* both\r\n  /K=1E-1 . /* done */\r\n",
        "RIDGEREG DEP=y\n\n/ENTER a b\n\n/K=0.1.",
        "ＲＩＤＧＥＲＥＧ DEP＝y／ENTER　a b／K＝0.1。",
        f"* It's a comment,\nover two lines.\nCOMMENT another\n\n{RIDGE}",
        f"TITLE Tom's.\nGGRAPH /GRAPHSPEC SOURCE=INLINE.\nBEGIN GPL\n  DATA: a=col(s).\n\nEND GPL.\n{RIDGE}",
        f"* 岭回归。\n取 k 为 0.1。\n{RIDGE}",
        f"INCLUDE 'C:¥SPSS¥Ridge regression.sps'\n{RIDGE}",
        f"DESCRIPTIVES a\nweight sample\nNLR aggregate\nrent VAR001.\nVARIABLE LABELS absent 'A'.\n{RIDGE}",
        "COMP data = y.\nRIDGEREG DEP=data /ENTER a b /K=0.1.",
        f"\ufeffSPLIT FILE OFF.\nEXE.\n{RIDGE}",
    ],
)
def test_spellings_do_not_matter(syntax):
    assert estimates(syntax) == AT_POINT_ONE


def test_a_comment_with_no_period_takes_the_next_line_and_says_so():
    result = run(f"* drop the first\nSELECT IF a > 1.\n{RIDGE}")
    assert result.results[0].coefficients == AT_POINT_ONE
    assert [found.to_dict() for found in result.findings] == [
        {"code": "command_in_comment", "line": 2, "comment": 1}
    ]


@pytest.mark.parametrize(
    ("syntax", "code"),
    [
        ("SELCT IF a > 1.", "unsupported_syntax"),
        ("FACTOR /VARIABLES a b /SAVE REG(ALL).", "unsupported_syntax"),
        ("RELIABILITY /VARIABLES a b /MATRIX=OUT(*).", "unsupported_syntax"),
        ("UNIANOVA y BY g /OUTFILE=COVB(*).", "unsupported_syntax"),
        ("AUTORECODE a /INTO b.", "variable_named_twice"),
        ("HOST COMMAND=['ls'].", "unsupported_syntax"),
        ("BEGIN PROGRAM.\nprint(1)\nEND PROGRAM.", "unsupported_syntax"),
        ("INCLUDE 'other.sps'.", "unsupported_syntax"),
        ("SAMPLE .5.", "unsupported_syntax"),
        ("USE 1 THRU 5.", "unsupported_syntax"),
        ("EXAMINE a /SAVE.", "unsupported_syntax"),
        ("RIDGEREG DEP=y /ENTER a /ENTER b.", "unsupported_syntax"),
        ("GET DATA /TYPE=XLS /FILE='a' /CELLRANGE=RANGE 'A1:C5'.", "unsupported_syntax"),
        ("GET DATA /TYPE=TXT /FILE='a' /IMPORTCASE=FIRST 5 /VARIABLES=y F1.", "unsupported_syntax"),
        ("GET DATA /TYPE=TXT /FILE='a' /VARIABLES=y F1 other F1.", "columns_differ"),
        ("TSET NOCONSTANT.", "unsupported_syntax"),
        ("DATA LIST /a 1-2.\nBEGIN DATA\n1\t2\nEND DATA.", "columns_shifted"),
        ("DATA LIST /a 1 /b 1.\nBEGIN DATA\n1\n2\nEND DATA.", "unsupported_syntax"),
        ("SET DECIMAL=COMMA.", "unsupported_syntax"),
        ("REG /SELECT g EQ 2 /DEP y /ENTER a.", "no_cases_selected"),
        ("REG /MISSING MEANSUB /DEP y /ENTER a.", "unsupported_syntax"),
        ("REG /DEP y /METHOD=TEST (a b).", "unsupported_syntax"),
        ("CORR y a /MISSING INCLUDE.", "unsupported_syntax"),
        ("CORR y a /MATRIX OUT(*).", "unsupported_syntax"),
        ("COMPUTE r = RV.NORMAL(0, 1).", "unsupported_syntax"),
        ("FREQUENCIES a\nSELECT IF a > 1.", "missing_period"),
        ("EXECUTE\nSELECT a.", "command_syntax"),
        ("COMPUTE z = (a + .", "command_incomplete"),
        ("COMPUTE z = a + 'b'.", "text_and_numbers"),
        ("RIDGEREG ENTER a b.", "missing_subcommand"),
        ("RIDGEREG DEP=y /ENTER a nope.", "unknown_variable"),
        ("RIDGEREG DEP=y /ENTER b TO a.", "bad_variable_span"),
        ("RIDGEREG DEP=y /ENTER a /K=-1.", "negative_k"),
        ("RIDGEREG DEP=y /ENTER a /INC=1E-9.", "too_many_points"),
        ("NLR y.", "misplaced_command"),
        ("DO IF a > 1.", "block_not_ended"),
        ("BEGIN DATA\n1", "block_not_ended"),
        ("NUMERIC v1 TO v99999999.", "too_many_variables"),
        pytest.param("COMPUTE z = " + "ABS(" * 5000 + "a" + ")" * 5000 + ".", "formula_too_deep", id="deep"),
        pytest.param("CORR " + "a " * 100_001 + ".", "script_too_long", id="long"),
    ],
)
def test_what_cannot_be_run_stops_with_its_line(syntax, code):
    assert refusal(f"{RIDGE}\n{syntax}") == (code, 2)


@pytest.mark.parametrize(
    "second",
    ["  sel if a > 1.", "WEIGHT BY b.", "SAMPLE .5.", "SPLIT FILE BY g.", "rec a (1=2).", "comp a=1."],
)
def test_no_command_is_lost_inside_another(second):
    for first in ("FREQ a\n", "TITLE 'A'. ", "DATASET NAME d\n", "REG /DEP y /ENTER a /RESIDUALS DURBIN\n"):
        assert refusal(f"{first}{second}\n{RIDGE}") == ("missing_period", 1)
    assert run(f"* note\n{second}\n{RIDGE}").findings[0].code == "command_in_comment"


def test_names_may_hold_full_width_signs():
    data = {"销量": SMALL["y"], "收入（万元）": SMALL["a"], "比率％": SMALL["b"]}
    syntax = "COMPUTE v = 收入（万元） * 1.\nRIDGEREG DEP=销量 /K=0.1 /ENTER v 比率％."
    assert list(estimates(syntax, data).values()) == pytest.approx([0.75326603, 0.80282139, 1.16867505])


def test_a_model_program_cannot_grow_without_bound():
    assert refusal("MODEL PROGRAM p=1.\n" + "COMPUTE p = p * p.\n" * 50)[0] == "model_too_large"


def test_a_script_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(script, "MAX_COMMANDS", 5)
    assert refusal("EXECUTE.\n" * 9) == ("script_too_long", 6)


@pytest.mark.parametrize(
    ("encoding", "lang", "names"),
    [
        ("gbk", "zh", "民航客运量 国民收入"),
        ("cp932", "ja", "売上高 広告の費用"),
        ("utf-16", "en", "民航客运量 国民收入"),
        ("utf-8-sig", "en", "größe revenu"),
    ],
)
def test_legacy_encodings(tmp_path, capsys, encoding, lang, names):
    (tmp_path / "d.csv").write_text(names.replace(" ", ",") + "\n1,2\n2,5\n4,4\n", encoding="utf-8")
    (tmp_path / "s.sps").write_bytes(f"GET FILE='D:\\x\\d.csv'.\r\nCORR {names}.\r\n".encode(encoding))
    assert main(["spss", str(tmp_path / "s.sps"), "--json", "--lang", lang]) == 0
    (pair,) = json.loads(capsys.readouterr().out)["results"][0]["pairs"]
    assert [pair["a"], pair["b"]] == names.split()


@pytest.mark.parametrize(
    "choice",
    ["* 回帰。\nSELECT IF a > 4.", "SELECT IF s ~= '男'.", "RECODE s ('女'=1) INTO f.\nFILTER BY f."],
)
def test_no_number_depends_on_a_guessed_encoding(tmp_path, monkeypatch, choice):
    path, data = tmp_path / "s.sps", {**SMALL, "s": list("男男男男女女女女")}
    path.write_bytes(f"{choice}\nCORR y a.".encode("cp932"))
    monkeypatch.setattr(script, "guess_encoding", lambda _: "cp932")
    assert rl.spss(path, data).procedures[0].cases == 4
    monkeypatch.setattr(script, "guess_encoding", lambda _: "gb18030")
    with pytest.raises(rl.RidgelabError, match="--script-encoding"):
        rl.spss(path, data)


def test_a_stopped_script_prints_and_writes_nothing(tmp_path, capsys):
    path = tmp_path / "s.sps"
    path.write_text("CORR y x1.\nSAMPLE .5.\n")
    assert (
        main(["spss", str(path), "--data", str(AVIATION), "-o", str(tmp_path / "r.txt"), "--lang", "en"]) == 2
    )
    shown = capsys.readouterr()
    assert (shown.out, "Line 2" in shown.err, list(tmp_path.iterdir())) == ("", True, [path])


def test_a_script_writes_no_file_and_no_report_replaces_its_data(tmp_path, capsys):
    data, path = shutil.copy(AVIATION, tmp_path), tmp_path / "s.sps"
    path.write_text(f"GET FILE='aviation.csv'.\nSAVE OUTFILE='{tmp_path}/o.sav'.\nCORR y x1.\n")
    assert main(["spss", str(path), "-o", data]) == 2
    assert main(["spss", str(path)]) == 0
    assert sorted(each.name for each in tmp_path.iterdir()) == ["aviation.csv", "s.sps"]
    assert (tmp_path / "aviation.csv").read_bytes() == AVIATION.read_bytes()


def test_a_missing_file_points_to_the_data_option():
    with pytest.raises(rl.DataError, match="--data"):
        run("GET FILE='E:\\thesis\\absent.sav'.", None)


def test_given_data_stand_in_for_one_file_only():
    assert refusal("GET FILE='a.sav'.\nGET FILE='a.sav'.\nGET FILE='b.sav'.") == ("second_file", 3)
    assert refusal("DATASET ACTIVATE one.\nDATASET ACTIVATE two.") == ("unknown_dataset", 2)
    assert refusal("SAVE OUTFILE='a.sav'.\nGET FILE='a.sav'.") == ("get_after_save", 2)


def test_commands_that_change_no_data_are_skipped_and_listed():
    skipped = {
        "RELIABILITY": "RELI /VARIABLES=a b\n /SCALE('all /save') ALL /STATISTICS=DESCRIPTIVE CORR.",
        "FACTOR": "FACTOR /VARIABLES a b /ROTATION VARIMAX.",
        "QUANTILE REGRESSION": "QUANTILE REGRESSION y WITH a.",
        "2SLS": "2SLS y WITH a /INSTRUMENTS b.",
        "PROXIMITIES": "PROXIMITIES a b /MATRIX OUT('near.sav').",
        "SAVE": "SAVE OUTFILE='copy.sav'.",
    }
    result = run("\n".join([*skipped.values(), "GET FILE='a.sav'.", RIDGE]))
    assert [found.command for found in result.findings] == list(skipped)
    assert result.results[0].coefficients == AT_POINT_ONE


def test_what_a_skipped_command_would_have_written_cannot_be_used():
    assert refusal("FACTOR a b /MATRIX OUT(COR='C:\\x\\' + 'R.sav').\nGET FILE='r.sav'.") == (
        "get_after_save",
        2,
    )
    assert refusal("DATASET DECLARE d.\nDATASET ACTIVATE d.") == ("unknown_dataset", 2)


def test_a_copy_of_a_dataset_keeps_its_cases():
    assert estimates(f"DATASET COPY all_.\nSELECT IF a > 4.\nDATASET ACTIVATE all_.\n{RIDGE}") == AT_POINT_ONE


def test_named_datasets_keep_their_own_state():
    syntax = "GET FILE='a'.\nDATASET NAME one.\nGET FILE='a'.\nSELECT IF a > 4.\nDATASET ACTIVATE one.\n"
    assert estimates(syntax + RIDGE) == AT_POINT_ONE


VALID = [
    RIDGE,
    "RIDGEREG DEP=y /ENTER a TO g /START=0 /STOP=.1.",
    "REG /VAR=ALL /CRI=PIN(.1) POUT(.2) /STA=CI(90) COLLIN /DEP y /ENT a /MET=STE b g /SAVE PRED(p) LEVER.",
    "CORR y WITH a b /MISSING LISTWISE.",
    "CURVEFIT y WITH a /MODEL=LINEAR.",
    "COMPUTE z = MEAN(a TO g) / LAG(b, 2) ** 2.",
    "IF (a > 2 AND s = 'x') y = $SYSMIS.",
    "RECODE a (1 THRU 3 = 0) (ELSE = COPY) INTO c.",
    "DO IF g = 1.\nCOMPUTE a = 0.\nELSE.\nEND IF.",
    "MISSING VALUES a b (1, 2) s ('x').",
    "VARIABLE LABELS a 'A' + 'B' / b 'C'.",
    "RENAME VARIABLES (a b = b a).\nDELETE VARIABLES g.",
    "TEMPORARY.\nSELECT IF a > 8.",
    "FILTER BY g.\nWEIGHT BY b.\nSORT CASES BY b (D).",
    "DATA LIST FREE (',') / y a * s (A2).\nBEGIN DATA\n1,2,x\nEND DATA.",
    "MODEL PROGRAM p=1.\nCOMPUTE pred = p * a.\nNLR y /PRED pred.",
    "DATA LIST /1 y 1 a b 2-5 (1) s 6 (A).\nBEGIN DATA\n12345x\nEND DATA.",
    "GET DATA /TYPE=TXT /FILE='a' /FIRSTCASE=2 /VARIABLES=y F1 a AUTO /MAP.",
    "DESCRIPTIVES a(z) b /SAVE /MISSING LISTWISE.",
    "SORT CASES BY s.\nSPLIT FILE LAYERED BY s.",
    "AUTORECODE s a /INTO t u /DESCENDING /BLANK=MISSING.",
    "MISSING VALUES a (2) b (5).\nREG /MISSING PAIRWISE /SELECT y > 3 /DESC /DEP y /ENT a b /SAVE ZPRED.",
    "DATA LIST /y (PCT3.1) a 4-9 (MOYR).\nBEGIN DATA\n12%1/2020\nEND DATA.",
    "GET FILE='a' /KEEP y a.\nDATASET NAME d.",
]
_TOKEN = re.compile(r"'[^']*'|[\w$]+|\s+|.")
_STRAYS = st.sampled_from([*_TOKEN.findall(" ".join(VALID)), "1e308", "-1", "0", "()", "\n", "."]) | st.text(
    max_size=2
)


@st.composite
def damaged_scripts(draw):
    tokens = _TOKEN.findall("\n".join(draw(st.lists(st.sampled_from(VALID), min_size=1, max_size=3))))
    for _ in range(draw(st.integers(0, 2))):
        at = draw(st.integers(0, len(tokens)))
        tokens[at : at + draw(st.integers(0, 3))] = draw(st.lists(_STRAYS, max_size=2))
    return "".join(tokens)


@settings(max_examples=300)
@given(damaged_scripts() | st.text(max_size=30))
def test_any_script_gives_results_or_a_message_with_its_line(syntax):
    try:
        result = run(syntax, {**SMALL, "s": list("xyxyxyxy")})
    except rl.RidgelabError as error:
        assert error.message("en").startswith("Line ")
    else:
        json.dumps(result.to_dict(), allow_nan=False)
        assert result.text(lang="en").startswith("SPSS syntax")
