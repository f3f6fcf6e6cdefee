import random
from pathlib import Path

import pytest
from tables import contents, noticed, refusal, written

from ridgelab import Model, ols
from ridgelab.common.errors import RidgelabError
from ridgelab.common.i18n import language
from ridgelab.data import describe, open_source

BODY = "1,2.5,3\n4,5.5,9\n7,1.5,2\n"
CLEAN = {"a": [1, 4, 7], "b": [2.5, 5.5, 1.5], "y": [3, 9, 2]}


@pytest.mark.parametrize(
    "text",
    [
        "Table 1\n\na,b,y\n" + BODY,
        "Table 1,,\nUnit: tonnes,,\na,b,y\n" + BODY,
        "Exported,2024-01-05\nRows,3\n\na,b,y\n" + BODY,
        "Exported,2024-01-05\nRows,3\na,b,y\n" + BODY,
        "Output, by year, region, and kind\na,b,y\n" + BODY,
        "Inputs,,Output\na,b,y\n" + BODY,
        "# a comment\na,b,y\n\n" + BODY + ",,\n\n\x1a",
        "a,b,y\n" + BODY + "Source: Yearbook, 2020\n",
        "a,b,y\n" + BODY + "注：按当年价格计算,,\n国家统计局,,\n",
        "a,b,y,\n" + BODY,
        "a,b,y\n" + BODY.replace("\n", ",\n"),
        ",,,,\n,a,,b,y\n,1,,2.5,3\n,,,,\n,4,,5.5,9\n,7,,1.5,2\n",
        "sep=;\na;b;y\n" + BODY.replace(",", ";"),
        "Sales, 2020\na;b;y\n" + BODY.replace(",", ";").replace(".", ","),
        "a|b|y\n" + BODY.replace(",", "|"),
        "a，b，y\n" + BODY.replace(",", "，"),
        '"a" , "b" , "y"\n' + BODY.replace(",", " , "),
        "The data of table one\n  a    b   y\n" + BODY.replace(",", "   "),
        "a b y\n" + BODY.replace(",", " ").replace(".", ","),
        "a\tb\ty\n" + BODY.replace(",", "\t\t"),
        "a,b,y\n,(m),\n" + BODY,
        pytest.param("Title\n" * 100 + "a,b,y\n" + BODY + "Note: a\n" * 100, id="margins at their limit"),
        "Table 1\na,b,y\n" + BODY.replace("\n7", "\n\nTable 1 (continued)\na,b,y\n7"),
        "# a b y\n" + BODY.replace(",", " "),
    ],
)
def test_the_table_is_found(tmp_path, text):
    assert contents(written(tmp_path, text)) == CLEAN


def test_what_is_passed_over_is_reported(tmp_path):
    source = open_source(written(tmp_path, "Table 1\na,b,y\n\n" + BODY + "Source: NBS\n"))
    contents(source)
    assert noticed(source) == {
        "title_rows": {"count": 1, "lines": [1], "text": "Table 1"},
        "note_rows": {"count": 1, "lines": [7], "text": "Source: NBS"},
    }
    assert [source.line_of(row) for row in (1, 3, 4)] == [4, 6, None]


def test_a_last_row_without_values_is_data(tmp_path):
    assert contents(written(tmp_path, "g,a,y\nEast,1,2\nWest,3,5\nTibet,,\n"))["a"] == [1, 3, None]
    assert contents(written(tmp_path, "a,y\n1,2\n3,5\nNA,NA\n"))["a"] == [1, 3, None]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ('"GDP\n(billion)",b  c,y\n' + BODY, ["GDP (billion)", "b c", "y"]),
        ("y,2019,2020\n" + BODY, ["y", "2019", "2020"]),
        ("region,2019,2020\nEast,1,2\nWest,3,5\n", ["region", "2019", "2020"]),
        ("region,1990,2000,2005\nEast,1,2,4\nWest,3,5,1\n", ["region", "1990", "2000", "2005"]),
        ("State     Net income   y\nNew York  1.5  3\nOhio      2.5  4\n", ["State", "Net income", "y"]),
        ("Na,Cl,y\n" + BODY, ["Na", "Cl", "y"]),
        ("=1+1,<img src=x>,a|b\n" + BODY, ["=1+1", "<img src=x>", "a|b"]),
        ("net income\n1,5\n2,5\n", ["net income"]),
    ],
)
def test_awkward_names(tmp_path, text, names):
    assert list(contents(written(tmp_path, text))) == names


@pytest.mark.parametrize(
    "text",
    ['"","b","y"\n' + BODY, ",b,y\n" + BODY, "Unnamed: 0,b,y\n" + BODY, '"b" "y"\n' + BODY.replace(",", " ")],
)
def test_an_index_column_is_marked(tmp_path, text):
    source = open_source(written(tmp_path, text))
    assert [column.row_labels for column in source.columns] == [True, False, False]
    assert contents(source)["y"] == CLEAN["y"]


@pytest.mark.parametrize(
    ("text", "code", "hint", "options"),
    [
        (BODY, "no_header", "--header-row 0", {"header_row": 0, "names": "a,b,y"}),
        ("a,b,y\nkg,m,s\n" + BODY, "second_header_row", "--data-row 3", {"data_row": 3}),
        (
            "a,b,y\nA,B,C\nkg,m,s\n" + BODY,
            "second_header_row",
            "--data-row 4",
            {"header_row": 1, "data_row": 4},
        ),
        ("a,b,y\n\nkg,m,s\n" + BODY, "second_header_row", "--data-row 4", {"data_row": 4}),
        ("p,q,r\na,b,y\n" + BODY, "second_header_row", "--header-row 2", {"header_row": 2}),
    ],
)
def test_an_ambiguity_names_the_option_that_settles_it(tmp_path, text, code, hint, options):
    path = written(tmp_path, text)
    error = refusal(path)
    assert error.code == code
    assert hint in str(error)
    assert contents(path, **options) == CLEAN


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        ("a,b,y\n1,2\n" + BODY, "ragged_row", 2),
        ("a,b,y\n" + BODY + "1,234,2.5,3\n", "ragged_row", 5),
        ("a,b,y\n" + BODY + "8,2", "ragged_row", 5),
        ("a,y\n1,2,5\n2,3,5\n3,1,5\n", "ragged_row", 2),
        ('a,b,y\n1,2,"3\n' + BODY, "unclosed_quote", 2),
        ("g,2019,2020\nA,3,5\nB,4,9\ng,2021,2022\nA,5,5\nB,7,1\n", "second_table", 4),
        ("412,301,x\n388,195,120\n655,288,64\n240,410,98\n", "no_header", 1),
        ("Title\n" * 101 + "a,b,y\n" + BODY, "too_many_titles", None),
        ("A,100,200\nB,3,5\nC,4,9\nD,7,7\n", "no_header", 1),
        ("1950,1960\n1944,1971\n1933,1990\n1921,1980\n", "no_header", 1),
        ("g,a,b,y\n甲,1,2,3\nA,3,5,1\nB,4,9,2\n", "second_header_row", 2),
        ("g,a,b,y\n1,2,3,4\nA,300,500,100\nB,400,950,220\nC,150,90,900\n", "second_header_row", 2),
        ("g,a,y\n,2019,2020\nA,3,5\nB,4,9\n", "second_header_row", 2),
        ("", "no_rows", None),
        ("a,b,y\n", "no_rows", None),
        ("<html><table><tr><td>1", "unknown_format", None),
        ('[{"a": 1}]', "unknown_format", None),
    ],
)
def test_a_broken_table_is_refused(tmp_path, text, code, line):
    error = refusal(written(tmp_path, text))
    assert (error.code, error.details.get("line")) == (code, line)


@pytest.mark.parametrize(
    ("encoding", "names", "lang"),
    [
        ("gbk", ["年份", "b", "y"], "zh"),
        ("gbk", ["年份", "国民收入", "民航客运量"], "en"),
        ("big5", ["年份", "國民所得", "客運量"], "en"),
        ("big5", ["年份", "國民所得", "客運量"], "zh"),
        ("cp932", ["年", "旅客数①", "国民所得"], "en"),
        ("cp932", ["年", "b", "y"], "ja"),
        ("cp932", ["人口", "b", "y"], "en"),
        ("gbk", ["年份", "b", "y"], "en"),
        ("cp1252", ["année", "b", "y"], "en"),
        ("utf-8", ["PM2.5(μg/m³)", "b", "y"], "en"),
        ("cp1252", ["Année", "Größe", "Coût"], "en"),
        ("utf-16", ["年份", "b", "y"], "en"),
        ("utf-16-le", ["a", "b", "y"], "en"),
        ("utf-8-sig", ["年份", "b", "y"], "ja"),
        ("utf-8", ["é", "b", "y"], "zh"),
        ("utf-8", ["é", "è", "ê"], "ja"),
        ("utf-16-be", ["年份", "国民收入", "y"], "zh"),
        ("gbk", ["PM2.5(μg/m3)", "α", "y"], "zh"),
        ("utf-8", ["PM2.5(μg/m3)", "α", "y"], "zh"),
        ("cp932", ["身長", "体重", "年齢"], "en"),
        ("cp932", ["コード", "データ", "サイズ"], "zh"),
        ("cp932", ["コード", "データ", "サイズ"], "en"),
    ],
)
def test_encodings(tmp_path, encoding, names, lang):
    text = ",".join(names) + "\n" + BODY
    with language(lang):
        source = open_source(written(tmp_path, text, encoding=encoding))
    assert contents(source) == dict(zip(names, CLEAN.values(), strict=True))
    assert text.encode(encoding).decode(source.origin.encoding).lstrip("\ufeff") == text
    assert source.origin.encoding_guessed == (not encoding.startswith("utf"))


def test_a_wrong_guess_of_the_encoding_names_the_option(tmp_path):
    path = written(tmp_path, "доход(руб),вес,y\n" + BODY + "2,3.5,1\n", encoding="cp1251")
    for formula in ("y ~ вес", "y ~ доход(руб)", "y ~ `доход(руб)`"):
        with pytest.raises(RidgelabError, match="--encoding"):
            Model(path, formula)
    assert Model(path, "y ~ вес", encoding="cp1251").names == ("вес",)


def test_a_head_with_many_control_characters_is_no_table(tmp_path):
    assert refusal(written(tmp_path, b"\x89PNG\r\n\x1a\n" + bytes(range(256)))).code == "unknown_format"


def test_finding_a_name(tmp_path):
    path = written(tmp_path, "GDP（亿元）,x,y\n" + BODY + "2,3.5,1\n", encoding="gbk")
    assert Model(path, "Y ~ `gdp(亿元)`").names == ("GDP（亿元）",)
    with pytest.raises(RidgelabError, match=r"GDP（亿元）, x, y.*--encoding"):
        Model(path, "y ~ 收入")


@pytest.mark.parametrize(
    "options",
    [
        {"encoding": "hex"},
        {"encoding": "nope"},
        {"decimal": ";"},
        {"header_row": -1},
        {"header_row": 9},
        {"sheet": "A"},
        {"separator": "ab"},
        {"names": "a,b"},
        {"shet": 1},
        {"scheduler": "x"},
    ],
)
def test_bad_options(tmp_path, options):
    assert type(refusal(written(tmp_path, "a,b,y\n" + BODY), **options)).__name__ == "OptionError"


@pytest.mark.parametrize(
    "text",
    ["Title,\n,\na,y\n1,2\n,\n\n3,5\n,\nSource: NBS,\n,\n", "a\n1\n\n3\n\n"],
    ids=["two columns", "one"],
)
def test_empty_rows_can_keep_their_places(tmp_path, text):
    assert contents(written(tmp_path, text))["a"] == [1, 3]
    assert contents(written(tmp_path, text), empty_rows="keep")["a"] == [1, None, 3]


def test_words_that_end_a_single_column_are_no_notes(tmp_path):
    assert contents(written(tmp_path, "mix\n1.5\nA\nB\n"))["mix"] == ["1.5", "A", "B"]


LAYOUTS = Path(__file__).parent / "layouts"


@pytest.mark.parametrize(
    ("name", "formula", "options", "n", "slope"),
    [
        ("colon-for-missing.tsv", "`2021` ~ `2019`", {}, 10, 1.1363578),
        ("codes-above-names.csv", "K2203 ~ K1101", {}, 12, 2.8471401),
        ("codes-above-names.csv", "`65歳以上人口` ~ 世帯数", {}, 12, 2.8471401),
        ("preamble-no-names.txt", "v2 ~ v1", {"header_row": 0}, 20, 0.010857895),
        ("padded-title.txt", "signal ~ nm", {}, 20, 0.010857895),
    ],
)
def test_ordinary_downloads_are_fitted_and_described(name, formula, options, n, slope):
    fit = ols(Model(LAYOUTS / name, formula, **options))
    assert (len(fit.fitted), fit.to_dict()["terms"][1]["estimate"]) == (n, pytest.approx(slope))
    assert describe(LAYOUTS / name, **options).rows >= n


@pytest.mark.parametrize("second", ["kg,m,s", "0-14,15-64,65+"])
def test_describe_takes_the_first_of_several_rows_of_names(tmp_path, second):
    found = describe(written(tmp_path, f"a,b,y\n{second}\n{BODY}")).to_dict()
    assert (found["rows"], [each["name"] for each in found["columns"]]) == (3, ["a", "b", "y"])
    assert found["findings"][0]["lines"] == [2]


EUROSTAT = (
    "freq,item,geo\\TIME_PERIOD\t2019 \t2020 \r\n"
    "A,GDP,AT\t1.5 p\t: c\r\nA,POP,AT\t3 \t4 bep\r\nA,GDP,BE\t: \t7 e\r\nA,POP,BE\t0 n\t9 \r\n"
)


def test_eurostat_labels_are_columns_and_flags_are_passed_over(tmp_path, monkeypatch):
    source = open_source(written(tmp_path, EUROSTAT), "GDP ~ POP")
    assert "eurostat_layout" in noticed(source)
    assert contents(source) == {
        "year": [2019, 2020] * 2,
        "geo": ["AT", "AT", "BE", "BE"],
        "GDP": [1.5, None, None, 7],
        "POP": [3, 4, 0, 9],
    }
    assert (
        refusal(written(tmp_path, "geo\t2019\t2020\nAT\t1\t2\nBE\t3 s\t5\nCZ\t4\t6\n")).code == "not_a_number"
    )
    monkeypatch.setattr("ridgelab.data.text.HEAD_BYTES", 100)
    monkeypatch.setattr("ridgelab.data.textfiles.CHUNK_BYTES", 3200)
    long = open_source(written(tmp_path, EUROSTAT + "A,GDP,CZ\t2 p\t8 e\r\n" * 500))
    assert (long.complete, contents(long)["2020"][4:]) == (False, [8] * 500)


@pytest.mark.parametrize(
    "preamble",
    ["Run 7\nPoints: 3\n", "Exposure (ms):,40\n>>> start <<<\n", "Run,,\n\nUnit: kg,,\n", "p,q,r\n"],
)
def test_text_above_a_table_without_names(tmp_path, preamble):
    source = open_source(written(tmp_path, preamble + BODY), header_row=0, names="a,b,y")
    assert (contents(source), list(noticed(source))) == (CLEAN, ["title_rows"])


@pytest.mark.parametrize("first", ["1,2", "1,oops,3", "oops,2,3"])
def test_a_spoilt_first_row_is_no_preamble(tmp_path, first):
    assert refusal(written(tmp_path, f"{first}\n{BODY}"), header_row=0).details["line"] == 1


@pytest.mark.parametrize("control", ["\0", "\0" * 3, "\0" * 40, "\x01", "\x07\x08", "\x1b", "\x1f", "\x0c"])
@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
def test_control_characters_in_an_unused_cell(tmp_path, control, encoding):
    text = f"标题{control}\n备注,国民收入,y\n北京{control},1,3\n天津,4,9\n河北,7,2\n"
    assert contents(written(tmp_path, text, encoding=encoding))["国民收入"] == [1, 4, 7]


def test_bytes_that_are_no_text(tmp_path):
    assert refusal(written(tmp_path, b"\x89PNG" + random.Random(0).randbytes(3000))).code == "unknown_format"


@pytest.mark.parametrize(
    "names", ["地区,2017年", "地区, 2017年", "region,2017", ",2017年", ",gdp", "地区,2017年度"]
)
@pytest.mark.parametrize("title", ["", "表1 各地区产值\n单位：亿元\n"])
def test_a_table_of_one_year(tmp_path, title, names):
    table = contents(written(tmp_path, f"{title}{names}\n北京,2801.5\n天津,1854\n河北,3401\n"))
    assert list(table.values())[1] == [2801.5, 1854, 3401]


def test_a_year_above_years_is_no_name(tmp_path):
    assert refusal(written(tmp_path, "Ann,1990\nBob,1985\nCy,2001\n")).code == "no_header"


TABLES = [
    "x,y\n1.5,3\n2,5\n4,6\n",
    "g,x,y\nA,1,3\nB,2,5\nC,4,6\n",
    "year,a,b,x,y\n2001,1,1,1,3\n2002,2,3,2,5\n2003,5,1,4,6\n",
    "指标,2001,2002,2003\nx,1,2,4\ny,3,5,6\n",
]


@pytest.mark.parametrize(
    "notes",
    [
        "Source: NBS, 2019, 2020",
        "数据来源,国家统计局,2020",
        "注1,速報値",
        "Downloaded,2024-01-05",
        "© OECD, 2024",
        "Footnotes:\n1,Data are rounded\n2,Revised in 2020",
        "Special value\n:,not available\np,provisional",
        "\n1,provisional",
        "\nRows,3",
        "Smith, J., 2019, Journal, 12, 3, 45-67",
    ],
)
@pytest.mark.parametrize("table", TABLES, ids=range(4))
def test_notes_at_the_foot(tmp_path, table, notes):
    source = open_source(written(tmp_path, f"{table}{notes}\n"), "y ~ x")
    assert contents(source)["y"] == [3, 5, 6]
    assert noticed(source)["note_rows"]["count"] == len(notes.strip().split("\n"))


@pytest.mark.parametrize(
    "last", ["D,7", "Korea, Rep.,7,9", "\nKorea, Rep.,7,9", "D,7,oops", "D,<1,<2", "\n8,2"]
)
def test_a_spoilt_last_row_is_no_note(tmp_path, last):
    assert refusal(written(tmp_path, f"{TABLES[1]}{last}\n")).code in ("ragged_row", "not_a_number")


@pytest.mark.parametrize(
    "last", ["*Tibet,7,9", "\nD,7,9", "\nD,,9", "China: Macao,7,9", "Exported goods,7,9"]
)
def test_an_odd_last_row_is_data(tmp_path, last):
    assert contents(written(tmp_path, f"{TABLES[1]}{last}\n"))["y"] == [3, 5, 6, 9]
