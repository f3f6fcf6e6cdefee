from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import matplotlib
import matplotlib.figure
import numpy as np
import pytest
from documents import AWKWARD, EAST_ASIAN, dots, forecast, heat_map, panels, trace
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from scipy.optimize import isotonic_regression

from ridgelab.report.charts import Axis, HeatMap, Line, Mark, Points, XYChart
from ridgelab.report.document import Figure
from ridgelab.report.render import figures
from ridgelab.report.render.figures.labels import spread

THIRTY = [f"变量 {index}" for index in range(30)]


def figure(chart):
    return Figure("name", "Caption", lambda: chart)


def drawn(chart):
    """The page, and every text on it with its box."""
    page = figures.plot(figure(chart), "zh", None).figure
    pyplot.close(page)
    renderer = FigureCanvasAgg(page).get_renderer()
    page.draw(renderer)
    texts = [text for text in page.findobj(Text) if text.get_visible() and text.get_text()]
    return page, [(text, Text.get_window_extent(text, renderer)) for text in texts]


@pytest.mark.parametrize("chart", [trace, heat_map, dots, panels])
def test_names_are_drawn_as_typed_and_on_the_page(chart):
    page, texts = drawn(chart(AWKWARD + EAST_ASIAN))
    assert set(AWKWARD[:3]) <= {text.get_text().replace("\n", " ") for text, _ in texts}
    assert not any(text.get_parse_math() for text, _ in texts if "$" in text.get_text())
    assert [text for text, box in texts if page.bbox.padded(1).count_contains(box.corners()) < 4] == []


def test_thirty_end_labels_do_not_collide():
    page, _ = drawn(trace(THIRTY))
    boxes = {text.get_text(): text.get_window_extent() for text in page.axes[0].texts if type(text) is Text}
    assert sorted(boxes) == sorted(THIRTY)
    assert not any(a.padded(-0.5).overlaps(b.padded(-0.5)) for a, b in combinations(boxes.values(), 2))


def test_many_curves_that_run_together_are_labelled_where_they_are_apart():
    k = np.linspace(0, 1, 20)
    lines = [Line(k, index / (1 + 50 * k), name) for index, name in enumerate(THIRTY)]
    page, texts = drawn(XYChart(Axis("k"), Axis("b"), lines))
    ax, boxes = page.axes[0], {text.get_text(): box for text, box in texts}
    for line in lines:
        x, y = ax.transData.transform((0, line.y[0]))
        assert ax.bbox.x0 < boxes[line.label].x0 < boxes[line.label].x1 < x
        assert boxes[line.label].y0 < y < boxes[line.label].y1
    assert min(ax.get_xticks()) == 0


def test_a_thirty_term_heat_map_shows_every_value():
    page, _ = drawn(heat_map(THIRTY))
    assert len(page.axes[0].texts) == 900


def test_spread_moves_labels_as_little_as_possible():
    wanted = np.sort(np.random.default_rng(0).normal(100, 8, 20))
    packed = 2.0 * np.arange(20)
    assert spread(wanted, [2.0] * 20, 200) == pytest.approx(packed + isotonic_regression(wanted - packed).x)


def test_a_k_axis_shows_zero_and_decades():
    page, _ = drawn(trace(["a", "b"]))
    assert [text.get_text() for text in page.axes[0].get_xticklabels()] == [
        "0",
        "0.0001",
        "0.001",
        "0.01",
        "0.1",
        "1",
    ]


@pytest.mark.parametrize("start", [-0.5, 1.7e9, 3e-12, 2e20])
def test_tick_labels_are_the_values_they_stand_at(start):
    values = [start, start + min(abs(start), 1e-7 * abs(start) + 1)]
    page, _ = drawn(XYChart(Axis("x"), Axis("y"), [Points(values, values)]))
    ax = page.axes[0]
    shown = [float(text.get_text().replace("−", "-")) for text in ax.get_yticklabels()]
    assert len(shown) > 1
    assert shown == pytest.approx(ax.get_yticks(), rel=1e-12, abs=1e-9 * np.ptp(values))


@pytest.mark.parametrize("scale", ["linear", "log", "symlog"])
@pytest.mark.parametrize(
    "values", [[], [0.0], [3.0], [3.0, 3.0], [np.nan, np.inf], [0, 1e-30, 1e12], [-5, 0.1, 70]]
)
def test_degenerate_data_draws_without_a_warning(scale, values):
    layers = [Line(values, values, "a"), Points(values, values), Mark("x", 0, "k = 0")]
    chart = XYChart(Axis("x", scale), Axis("y", scale), layers)
    assert b"k = 0" in figures.picture(figure(chart), "en", ".svg")


def test_large_charts_make_small_files():
    values = np.random.default_rng(0).uniform(-1, 1, (2, 90_000))
    names = [f"x{index}" for index in range(100)]
    cloud = XYChart(Axis("x"), Axis("y"), [Points(*values), Line(np.sort(values[0]), np.sort(values[1]))])
    for chart in (cloud, HeatMap(names, names, values[0, :10_000].reshape(100, 100), diverging=True)):
        assert len(figures.picture(figure(chart), "en", ".svg")) < 2_000_000


@pytest.mark.parametrize("chart", [trace, panels])
def test_a_callers_axes_is_used_and_not_moved(chart):
    page = matplotlib.figure.Figure(figsize=(12, 6))
    other, ax = page.subplots(1, 2)
    before = ax.get_position().bounds
    assert figures.plot(figure(chart(EAST_ASIAN)), "ja", ax) is ax
    FigureCanvasAgg(page).draw()
    assert ax.get_position().bounds == before
    assert ax.lines or ax.child_axes
    assert not other.lines


@pytest.mark.parametrize("extension", [".png", ".svg", ".pdf"])
def test_the_same_bytes_come_from_any_thread_and_settings_are_untouched(extension):
    settings, chart = matplotlib.rcParams.copy(), figure(trace([*EAST_ASIAN, "ข้อมูล"]))
    with ThreadPoolExecutor(2) as pool:
        assert len(set(pool.map(lambda _: figures.picture(chart, "zh", extension), range(2)))) == 1
    assert matplotlib.rcParams.copy() == settings


def test_a_users_matplotlib_settings_do_not_break_a_figure():
    chart = figure(panels(AWKWARD))
    usual = figures.picture(chart, "en", ".png")
    settings = {"text.usetex": True, "font.family": "serif", "savefig.bbox": "tight", "axes.grid": True}
    with matplotlib.rc_context(settings | {"figure.constrained_layout.use": True, "text.color": "white"}):
        assert figures.picture(chart, "en", ".png") == usual


def test_a_correlation_below_one_is_not_written_as_one():
    page, _ = drawn(HeatMap(["a"], list("abcd"), [[1, 0.9989, -0.99999, 0.227]], diverging=True))
    assert [text.get_text() for text in page.axes[0].texts] == ["1.00", "0.999", "−0.999", "0.23"]


def test_paths_are_labelled_at_their_ends_and_their_history_in_the_legend():
    ax = drawn(forecast())[0].axes[0]
    assert {text.get_text() for text in ax.texts} == {"Low", "Base", "High"}
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["Observed"]
    assert len(ax.collections) == 3


@pytest.mark.parametrize(
    ("names", "ticks"), [(None, ["2016", "2017", "2018"]), ("{:.0f}Q".format, ["2016Q", "2017Q", "2018Q"])]
)
def test_years_are_whole(names, ticks):
    page, _ = drawn(XYChart(Axis("", whole=True, names=names), Axis(""), [Line([2016, 2018], [1, 2])]))
    assert [text.get_text() for text in page.axes[0].get_xticklabels()] == ticks


@pytest.mark.parametrize(("scale", "x"), [("linear", [1.7e9, 1.7e9 + 1]), ("symlog", [0, 1e-11, 10])])
def test_tick_labels_do_not_run_together(scale, x):
    page, _ = drawn(XYChart(Axis("", scale), Axis(""), [Line(x, x, "A rather long label for a curve")]))
    boxes = [text.get_window_extent() for text in page.axes[0].get_xticklabels()]
    assert len(boxes) > 1
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
