import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ridgelab import OptionError
from ridgelab.common import lists


def signs(text):
    return lists.parsed("signs", "signs", text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (None, []),
        (5, ["5"]),
        (("a,b", 2), ["a,b", 2]),
        ("x1, x2,", ["x1", "x2"]),
        ("消费，收入、里程", ["消费", "收入", "里程"]),
        ("max(a, b),g[x,y],c", ["max(a, b)", "g[x,y]", "c"]),
        ("`a,b`,`c``d`", ["a,b", "c`d"]),
    ],
)
def test_items(text, expected):
    assert lists.items(text) == expected


def test_names_with_values():
    assert signs("x2=+, x3 = -") == {"x2": "+", "x3": "-"}
    assert signs("I(a == 1)=+") == {"I(a == 1)": "+"}
    assert lists.values("--start", "b1=1,b2=-5e-1") == {"b1": 1.0, "b2": -0.5}
    assert lists.bounds("a=0:1,b=:0,a:b=-2:") == {"a": (0, 1), "b": (-math.inf, 0), "a:b": (-2, math.inf)}
    assert lists.values("--start", None) is lists.bounds(None) is None


@pytest.mark.parametrize("text", ["x2", "x2=", "=0:1", "x2=1", "x2=0:1:2", "x2=low:1", "x2=0:1,x2=0:2"])
def test_malformed_bounds_are_refused_by_name(text):
    with pytest.raises(OptionError, match="--bounds"):
        lists.bounds(text)


@given(st.text("ab1=:,`()[]+-. "))
def test_any_text_is_parsed_or_refused(text):
    for parse in (signs, lists.bounds, lambda text: lists.values("--start", text)):
        try:
            found = parse(text)
        except OptionError:
            continue
        assert all(found or ())
