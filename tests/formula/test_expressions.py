import math

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ridgelab import FormulaError, LimitError
from ridgelab.model.formula.evaluate import check, differentiate, evaluate, evaluate_precisely
from ridgelab.model.formula.functions import FUNCTIONS, MEAN, SUM
from ridgelab.model.formula.parser import MAX_LENGTH, MAX_SIGNS, parse_expression
from ridgelab.model.formula.tree import MAX_NESTING, Call, Name, Number, Sum, Text, to_text

NAN = math.nan


def value(text, **values):
    check(expression := parse_expression(text))
    return evaluate(expression, {name: np.asarray(x, dtype=float) for name, x in values.items()})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2*3", 7),
        ("2 - 3 - 4", -5),
        ("12/3/2", 2),
        ("12/3*2", 8),
        ("-2^2", -4),
        ("2^3^2", 512),
        ("2**-1", 0.5),
        ("2*-3", -6),
        ("1e3 + .5 + 2.", 1002.5),
        ("（１＋２）×３－１", 8),
        ("1 < 2 & 2 < 1 | 3 == 3", 1),
        ("!1 == 2", 1),
        ("LOG(8, 2)", 3),
        ("np.exp(0)", 1),
        ("round(2.5) + round(-0.5) + round(0.49999999999999994)", 2),
        ("mod(-7, 3)", -1),
        ("max(1, 5, 3) - min(2, 4)", 3),
        ("ifelse(1 > 2, log(-1), 4)", 4),
    ],
)
def test_values(text, expected):
    assert value(text) == pytest.approx(expected, rel=1e-15)


@pytest.mark.parametrize(
    "text",
    [
        "log(0)",
        "log(-1)",
        "1/0",
        "0^-1",
        "(-8)^0.5",
        "sqrt(-1)",
        "log1p(-1)",
        "arcsin(2)",
        "m^0",
        "1^m",
        "m > 1",
    ],
)
def test_what_is_undefined_or_missing_is_nan(text):
    assert np.isnan(value(text, m=NAN))


def test_logic_has_three_values():
    sides = {"a": [0, 0, 0, 1, 1, 1, NAN, NAN, NAN], "b": [0, 1, NAN] * 3}
    np.testing.assert_array_equal(value("a & b", **sides), [0, 0, 0, 0, 1, NAN, 0, NAN, NAN])
    np.testing.assert_array_equal(value("a | b", **sides), [0, 1, NAN, 1, 1, 1, NAN, 1, NAN])
    np.testing.assert_array_equal(value("!b", **sides), [1, 0, NAN] * 3)


def test_text_is_compared_and_may_be_missing():
    groups = np.array(["A", None, "B"], dtype=object)
    np.testing.assert_array_equal(evaluate(parse_expression("g == “A”"), {"g": groups}), [1, NAN, 0])


@pytest.mark.parametrize("name", [name for name, function in FUNCTIONS.items() if function.slope])
def test_each_derivative_matches_a_difference(name):
    function = FUNCTIONS[name]
    point = dict(zip("abc", (0.7, 0.3, 0.5)[: min(function.most, 3)], strict=False))
    call = Call(name, tuple(map(Name, point)))
    slopes = differentiate(call, point, point)[1]
    for key, x in point.items():
        above, below = (evaluate(call, {**point, key: x + step}) for step in (1e-6, -1e-6))
        assert slopes[key] == pytest.approx((above - below) / 2e-6, rel=1e-7, abs=1e-9)


@pytest.mark.parametrize(
    ("function", "least", "values"),
    [(MEAN, 1, [2, 4, NAN]), (MEAN, 2, [2, NAN, NAN]), (SUM, 0, [4, 4, NAN]), (SUM, 2, [4, NAN, NAN])],
)
def test_a_mean_or_sum_needs_so_many_valid_items(function, least, values):
    items = {"a": np.array([1, 4, NAN]), "b": np.array([3, NAN, NAN])}
    np.testing.assert_array_equal(evaluate(Call(function, (Number(least), *map(Name, items))), items), values)


def test_derivatives_are_exact_through_the_chain_rule():
    expression = parse_expression("a*x^b/(1 + exp(-b*(x - a))) - arctan(a/x)")
    slopes = differentiate(expression, {"a": 1.5, "b": 0.4, "x": 2.25}, {"a", "b"})[1]

    def exact(a, b):
        return a * 2.25**b / (1 + mpmath.exp(-b * (2.25 - a))) - mpmath.atan(a / 2.25)

    assert slopes["a"] == pytest.approx(float(mpmath.diff(exact, (1.5, 0.4), (1, 0))), rel=1e-14)
    assert slopes["b"] == pytest.approx(float(mpmath.diff(exact, (1.5, 0.4), (0, 1))), rel=1e-14)


@pytest.mark.parametrize("text", ["x^b", "(x/b)^0.5", "sqrt(b*x)", "1/(1 + exp(b*(x + 9999)))"])
def test_a_flat_place_has_slope_zero_even_where_the_chain_rule_meets_infinity(text):
    assert differentiate(parse_expression(text), {"x": 0.0, "b": 0.5}, {"b"})[1]["b"] == 0


def test_arithmetic_keeps_what_rounding_loses():
    precise = evaluate_precisely(parse_expression("(x - 3)^7/x + x*x"), {"x": np.array([0.1])})
    with mpmath.workdps(50):
        x = mpmath.mpf(0.1)
        assert abs((mpmath.mpf(precise.hi[0]) + precise.lo[0]) / ((x - 3) ** 7 / x + x * x) - 1) < 1e-30


def test_precise_overflow_is_infinite_and_not_missing():
    precise = evaluate_precisely(parse_expression("x^2"), {"x": np.array([1e200, 1e154, NAN])})
    np.testing.assert_array_equal(precise.hi, [np.inf, 1e154**2, NAN])


def _branches(inner):
    def sum_of(parts):
        return Sum(tuple(node for node, _ in parts), (1, *(sign for _, sign in parts[1:])))

    return st.one_of(
        st.lists(st.tuples(inner, st.sampled_from([1, -1])), min_size=2, max_size=4).map(sum_of),
        st.builds(lambda node: Sum((node,), (-1,)), inner),
        st.builds(
            Call, st.sampled_from(["*", "/", "^", ":", "<", "==", "&", "|", "max"]), st.tuples(inner, inner)
        ),
        st.builds(Call, st.sampled_from(["!", "log", "I"]), st.tuples(inner)),
    )


_texts = st.text(st.sampled_from("a1 `\"'“”｀（～国.\\\n"), max_size=4)
_leaves = st.one_of(
    st.floats(0, allow_infinity=False).map(Number), _texts.filter(bool).map(Name), _texts.map(Text)
)


@settings(max_examples=150)
@given(st.recursive(_leaves, _branches, max_leaves=10))
def test_printing_then_parsing_gives_the_same_tree(tree):
    assert parse_expression(to_text(tree)) == tree


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("a + * b", "a + ▶*◀ b"),
        ("2 x", "2 ▶x◀"),
        ("a $ b", "a ▶$◀ b"),
        ("(a))", "(a)▶)◀"),
        ("国 ＋ ）", "国 ＋ ▶）◀"),
        ("log(a", "log(a ◀"),
    ],
)
def test_a_syntax_error_points_at_the_token(text, marked):
    with pytest.raises(FormulaError) as caught:
        parse_expression(text)
    assert marked in str(caught.value)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("__import__('os')", "unknown_function"),
        ("exp(1, 2)", "argument_count"),
        ("1 + 'a'", "text_as_number"),
        ("log(a:b)", "term_in_expression"),
        ("1e999", "number_too_large"),
    ],
)
def test_what_cannot_be_computed_is_refused(text, code):
    with pytest.raises(FormulaError) as caught:
        value(text)
    assert caught.value.code == code


def test_a_long_sum_is_not_deep():
    assert value(" + ".join(["1"] * 5000)) == 5000


def test_the_deepest_expression_works_and_deeper_ones_are_refused():
    depth = MAX_NESTING - 1
    deepest = "abs(" * depth + "x" + ")" * depth
    assert value(deepest, x=-2) == 2
    assert to_text(parse_expression(deepest)) == deepest
    for text in (
        "abs(" * 3000 + "x" + ")" * 3000,
        "-" * 3000 + "x",
        "x^" * 3000 + "x",
        "x" * (MAX_LENGTH + 1),
        "(" * MAX_SIGNS + "x" + ")" * MAX_SIGNS,
    ):
        with pytest.raises(LimitError):
            parse_expression(text)
