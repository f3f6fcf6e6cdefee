"""GET DATA's subcommands. PSPP 1.6.2 splits the text files in the same way."""

import pandas as pd
import pytest
from scripts import refusal, run, values_after

from ridgelab.data import text

VARIABLES = "/VARIABLES=u F3 s A8 v F3"


def cases_after(syntax, data=None):
    """The values of u and v, and the texts of s as AUTORECODE lists them."""
    script = run(f"{syntax}\nAUTORECODE s /INTO code.\nCORR u v code.", data)
    values = script.results[-1].source.values
    (texts,) = (found.values for found in script.findings if found.code == "autorecoded")
    return [
        tuple(None if each != each else each for each in (u, texts[int(code) - 1], v))
        for u, v, code in zip(values["u"], values["v"], values["code"], strict=True)
    ]


def written(tmp_path, content, subcommands, encoding="utf-8"):
    (path := tmp_path / "d.txt").write_bytes(content.encode(encoding))
    return f"GET DATA /TYPE=TXT /FILE='{path}' {subcommands} {VARIABLES}."


@pytest.mark.parametrize(
    ("subcommands", "content", "texts"),
    [
        ("""/DELIMITERS="," /QUALIFIER="'" """, "1,'a,b',3\n2,'it''s','4'\n", ["a,b", "it's"]),
        ("""/DELIMITERS="," /QUALIFIER="'" """, '1,"x,3\r\n2,O\'B",4', ['"x', "O'B\""]),
        ("""/DELIMITERS=";" /QUALIFIER='"' """, "1;\"a;b\";3\n2;'c';4\n", ["a;b", "'c'"]),
        ("/DELIMITERS=','", '1,",3\n2,",4\n', ['"', '"']),
        ("/DELIMITERS=':'", "1:a,b;c:3\n2:d,e;f:4\n", ["a,b;c", "d,e;f"]),
        ("/DELIMITERS=';,'", "1;a,3\n2,b;4;\n", ["a", "b"]),
        ("/DELIMITERS='、'", "1、甲、3\n2、乙、4\n", ["甲", "乙"]),
        ("/DELIMITERS='^]'", "1^a]3\n2]b^4\n", ["a", "b"]),
        (r"/DELIMITERS='\t'", "1\ta b,c\t3\n2\t\t4\n", ["a b,c", ""]),
        (r"/DELIMITERS='\t\\'", "1\ta\\3\n2\\t\t4\n", ["a", "t"]),
        (r"/DELIMITERS='\t ,'", " 1  a \t3 \n2 , , 4\n", ["a", ""]),
        ("""/DELIMITERS=" " /QUALIFIER="'" """, "1  'a  b'  3\n2 c 4\n", ["a  b", "c"]),
        ("/DELIMITERS=' ' /MULTIPLESPACES IGNORE=NO", "1  3\n2 c 4\n", ["", "c"]),
        ("/DELIMITERS=','", "1, a, 3\n2,NA,4\n", [" a", "NA"]),
        ("/DELIMITERS=',' /LEADINGSPACES IGNORE=YES", "1, a, 3\n2,b ,4\n", ["a", "b"]),
        ("/DELIMITERS='#' /FIRSTCASE=4", "A title\n\nid#text#v\n1#a#3\n2#b#4\n", ["a", "b"]),
    ],
)
@pytest.mark.parametrize("stands_in", [False, True])
def test_a_text_file_is_split_as_the_script_says(tmp_path, subcommands, content, texts, stands_in):
    syntax = written(tmp_path, content, subcommands)
    data = (tmp_path / "d.txt").rename(tmp_path / "other.dat") if stands_in else None
    assert cases_after(syntax, data) == [(1, texts[0], 3), (2, texts[1], 4)]


def test_a_long_file_is_split_alike_throughout(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "HEAD_BYTES", 2**10)
    content = "".join(f"{n}:'{'a:b' if n % 2 else 'NA'}':{n % 7}{' ' * 300}\n" for n in range(2000))
    syntax = written(tmp_path, content, """/DELIMITERS=":" /QUALIFIER="'" """)
    assert values_after(f"{syntax}\nSELECT IF s = 'NA'.", None, "u") == list(range(0, 2000, 2))


def test_a_wrong_delimiter_is_not_put_right_by_a_guess(tmp_path):
    assert refusal(written(tmp_path, "1,a,3\n2,b,4\n", "/DELIMITERS=';'"), None) == ("columns_differ", 1)


def test_data_of_another_form_may_still_stand_in(tmp_path):
    syntax = written(tmp_path, "", """/DELIMITERS=";" /QUALIFIER="'" /FIRSTCASE=2""")
    (path := tmp_path / "other.csv").write_text('v,s,u\n3,"a",1\n4,b,2\n')
    assert cases_after(syntax, path) == [(1, "a", 3), (2, "b", 4)]
    path.write_text("v,s,u\n3,'a',1\n4,'b',2\n")
    assert refusal(syntax, path) == ("unsupported_syntax", 1)


@pytest.mark.parametrize(
    ("name", "encoding", "word"),
    [
        ("UTF8", "utf-8-sig", "男"),
        ("UTF16", "utf-16", "男"),
        ("UTF16BE", "utf-16-be", "男"),
        ("UTF16LE", "utf-16-le", "男"),
        ("Big5", "big5", "男"),
        ("windows-1251", "cp1251", "да"),
        ("EUC-JP", "euc-jp", "男"),
        ("Locale", "utf-8", "男"),
    ],
)
def test_the_encoding_is_the_scripts(tmp_path, name, encoding, word):
    syntax = written(tmp_path, f"1,{word},3\n2,b,4\n", f"/ENCODING='{name}' /DELIMITERS=','", encoding)
    for data in (None, tmp_path / "d.txt"):
        assert cases_after(syntax, data) == [(1, word, 3), (2, "b", 4)]


def test_text_that_is_not_in_the_scripts_encoding_stops_only_where_it_is_used(tmp_path):
    syntax = written(tmp_path, "1,男,3\n2,女,4\n", "/ENCODING='UTF8' /DELIMITERS=','", "gbk")
    assert values_after(syntax, None) == [3, 4]
    assert refusal(f"{syntax}\nIF (s = '男') v = 0.", None) == ("wrong_encoding", 2)


@pytest.mark.parametrize(
    ("subcommands", "texts"),
    [
        ("", ["NA", " EU", "NULL", ""]),
        ("/LEADINGSPACES IGNORE=YES /DATATYPEMIN PERCENTAGE=95.0", ["NA", "EU", "NULL", ""]),
        ("/ASSUMEDSTRWIDTH=2", ["NA", " E", "NU", ""]),
    ],
)
def test_a_sheets_text_is_text(tmp_path, subcommands, texts):
    table = {"u": [1, 2, 3, 4], "s": ["NA", " EU", "NULL", None], "v": [3, "NA", 1, 2]}
    pd.DataFrame(table).to_excel(path := tmp_path / "d.xlsx", index=False)
    for data in (None, path):
        cases = cases_after(f"GET DATA /TYPE=XLSX /FILE='{path}' {subcommands}.", data)
        assert cases == list(zip([1, 2, 3, 4], texts, [3, None, 1, 2], strict=True))


@pytest.mark.parametrize(
    "syntax",
    [
        "GET DATA /TYPE=XLSX /FILE='a' /FIRSTCASE=3.",
        "GET DATA /TYPE=TXT /FILE='a' /HIDDEN IGNORE=YES /VARIABLES=y F1.",
        "GET DATA /TYPE=TXT /FILE='a' /DELIMITERS=',' /QUALIFIER='ab' /VARIABLES=y F1.",
        "SET EPOCH=1900.",
    ],
)
def test_what_could_change_a_number_is_not_passed_over(syntax):
    assert refusal(syntax) == ("unsupported_syntax", 1)
