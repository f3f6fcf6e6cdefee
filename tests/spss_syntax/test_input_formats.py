import pytest
from scripts import refusal, run, values_after

import ridgelab as rl

# PSPP 1.6.2 reads each of these so, with DATA LIST LIST.
READINGS = [
    ("PCT5.1", "5.5%", 5.5),
    ("PCT5.1", "55", 55),
    ("COMMA8.2", "1,234.5", 1234.5),
    ("DOT8.2", "1.234,5", 1234.5),
    ("DOT8.2", "1.234", 1234),
    ("DOLLAR8", "-$1,200", -1200),
    ("N4.2", "0012", 12),
    ("TIME8", "25:30", 91800),
    ("TIME10.1", "-0:01:02.5", -62.5),
    ("EDATE10", "01.02.2020", 13799894400),
    ("ADATE10", "01.02.2020", 13797302400),
    ("ADATE10", "1/2/99", 13134614400),
    ("QYR8", "2Q2020", 13805078400),
    ("MOYR8", "feb 2020", 13799894400),
    ("DATETIME20", "1-Feb-2020 10:30:15", 13799932215),
]


def imported(path, variables):
    return f"GET DATA /TYPE=TXT /FILE='{path}' /DELIMITERS=',' /FIRSTCASE=2 /VARIABLES={variables}."


@pytest.mark.parametrize(("format", "text", "value"), READINGS)
def test_a_format_reads_alike_in_the_script_and_in_a_file(tmp_path, format, text, value):
    inline = f"DATA LIST LIST /v ({format}).\nBEGIN DATA\n'{text}'\n.\nEND DATA."
    assert values_after(inline, None) == [value, None]
    (path := tmp_path / "d.csv").write_text(f'a,b\n1,"{text}"\n2,\n3,"{text}"\n')
    assert values_after(imported(path, f"u F1 v {format}"), None) == [value, None, value]


@pytest.mark.parametrize("format", ["PCT5.1", "AUTO"])
def test_a_percent_sign_does_not_divide(tmp_path, format):
    (path := tmp_path / "d.csv").write_text("u,v\n1,5.5%\n2,12\n3,NA\n4,0.5%\n")
    for data in (None, path, {"u": [1, 2, 3, 4], "v": ["5.5%", "12", None, "0.5%"]}):
        assert values_after(imported(path, f"u F1 v {format}"), data) == [5.5, 12, None, 0.5]


def test_a_cell_that_does_not_fit_its_format_is_named(tmp_path):
    (path := tmp_path / "d.csv").write_text("u,v\n1,1/2/2020\n2,13/2/2020\n")
    with pytest.raises(rl.DataError, match="Row 2, column 'v': '13/2/2020'"):
        run(imported(path, "u F1 v ADATE10") + "\nCORR u v.", None)
    assert refusal(imported(path, "u F1 v PIB4"), None) == ("unsupported_syntax", 1)


def test_a_text_format_keeps_digits_as_text_and_cuts_to_its_width(tmp_path):
    (path := tmp_path / "d.csv").write_text("s,v\n007,1\n7,2\n0071,3\n")
    assert values_after(imported(path, "s A3 v F1") + "\nSELECT IF s = '007'.", None) == [1, 3]


def test_formats_in_fixed_columns():
    """PSPP 1.6.2 reads the same values."""
    syntax = "DATA LIST /p 1-4 (PCT,1) c 5-9 (COMMA) u v (2F2.1) w (PCT4.1).\n"
    syntax += "BEGIN DATA\n 55%1,23412345.5%\n5.5%   12 1 2 55\nEND DATA."
    read = [values_after(syntax, None, name) for name in "pcuvw"]
    assert read == [[5.5, 5.5], [1234, 12], [1.2, 0.1], [3.4, 0.2], [5.5, 5.5]]
