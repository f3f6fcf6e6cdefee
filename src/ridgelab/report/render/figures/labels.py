"""Labels on curves, marks and points, placed so that they do not run into each other."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.transforms import Affine2D, Bbox

from ridgelab.report.charts import Mark
from ridgelab.report.render.figures.frame import GREY, LINE, LINE_HEIGHT, Frame, fitted, measure, widest
from ridgelab.report.render.text import printable

SAMPLE = 15
"""The length of the sample of a curve's dashes before its label, which tells curves apart without colour."""

LEADER = SAMPLE + 16
"""The room between a curve's end and its label."""

_LEADER_PEN: dict[str, Any] = {"color": GREY, "linewidth": 0.4, "linestyle": (0, (1, 2))}
"""In the curve's own colour, a leader would read as the curve going on."""

MOST_POINT_LABELS = 30


@dataclass(frozen=True)
class End:
    """Where a curve or a level line ends, in data coordinates."""

    x: float
    y: float
    text: str
    colour: str
    dash: Any = None


def spread(wanted: Sequence[float], sizes: Sequence[float], room: float) -> np.ndarray:
    """Centres for items of `sizes`, in the order of `wanted`, as near to it as fits in 0 to `room`.

    Less the room taken by the items before it, each centre must not be below the last one. That is an
    isotonic regression, solved by pooling adjacent violators.
    """
    order = np.argsort(wanted, kind="stable")
    ordered = np.asarray(sizes, dtype=float)[order]
    packed = np.cumsum(ordered) - ordered / 2
    pools: list[list[float]] = []
    for shift in np.asarray(wanted)[order] - packed:
        pools.append([shift])
        while len(pools) > 1 and np.mean(pools[-2]) > np.mean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    shifts = np.concatenate([np.full(len(pool), np.mean(pool)) for pool in pools])
    centres = np.empty(len(order))
    centres[order] = packed + np.clip(shifts, 0, max(0, room - ordered.sum()))
    return centres


def fit_ends(frame: Frame, ends: Sequence[End]) -> list[End]:
    """The labels that there is height for, those farthest from zero first, cut to a share of the width."""
    capacity = max(1, int(frame.height / LINE))
    kept = sorted(ends, key=lambda end: -abs(end.y))[:capacity]
    lines = min(3, capacity // max(1, len(kept)))
    return [replace(end, text=fitted(end.text, 0.28 * frame.width, lines)) for end in kept]


def label_ends(frame: Frame, ends: Sequence[End], share: float, on_left: bool) -> None:
    """Write the labels beside the `share` of the width that the curves take."""
    ax = frame.ax
    mirror = Affine2D().scale(-1, 1).translate(1, 0) if on_left else Affine2D()
    places = np.array([frame.in_points(end.x, end.y) for end in ends]) / (frame.width, frame.height)
    places = np.clip(mirror.transform(places), 0, (share, 1))
    sizes = [LINE * (end.text.count("\n") + 1) / frame.height for end in ends]
    start = share + LEADER / frame.width
    gap = 2 / frame.width
    bend = start - gap - SAMPLE / frame.width
    placed: dict[str, Any] = {"transform": mirror + ax.transAxes}
    for end, (x, y), level in zip(ends, places, spread(list(places[:, 1]), sizes, 1), strict=True):
        pen = {"color": end.colour, "scalex": False, "scaley": False, **placed}
        stop = bend if end.dash else start - gap
        ax.plot([x + gap, share + gap, bend, stop], [y, y, level, level], **pen | _LEADER_PEN)
        if end.dash:
            ax.plot([bend, start - gap], [level, level], linewidth=1.3, linestyle=end.dash, **pen)
        style = {"ha": "right" if on_left else "left", "va": "center", **frame.style(color=end.colour)}
        ax.text(start, level, end.text, linespacing=LINE_HEIGHT, **placed, **style)


def marks_fit_upright(frame: Frame, marks: Sequence[Mark]) -> bool:
    """Whether the labels of vertical `marks` fit side by side. If not, they are turned on their sides."""
    return sum(measure(printable(mark.label)) + 8 for mark in marks) <= frame.width - 55


def marks_height(marks: Sequence[Mark], upright: bool) -> float:
    """The height over the Axes that their labels take."""
    return 0 if not marks else 6 + (LINE if upright else widest(_mark_texts(marks, upright)) + 4)


def label_marks(frame: Frame, marks: Sequence[Mark], upright: bool) -> None:
    """Write over each vertical mark."""
    texts = _mark_texts(marks, upright)
    sizes = [measure(text) + 8 if upright else LINE for text in texts]
    places = [frame.in_points(mark.at, frame.ax.get_ylim()[1])[0] for mark in marks]
    for text, place, centre in zip(texts, places, spread(places, sizes, frame.width), strict=True):
        frame.ax.annotate(
            text,
            (place / frame.width, 1),
            (centre - place, 5 if upright else 9),
            xycoords="axes fraction",
            textcoords="offset points",
            ha="center",
            va="bottom",
            rotation=0 if upright else 90,
            arrowprops={"arrowstyle": "-", "color": GREY, "linewidth": 0.4, "relpos": (0.5, 0)}
            | {"shrinkA": 0, "shrinkB": 0, "patchA": None},
            **frame.style(),
        )


def _mark_texts(marks: Sequence[Mark], upright: bool) -> list[str]:
    return [fitted(mark.label, math.inf if upright else 70) for mark in marks]


def label_points(frame: Frame, points: Sequence[tuple[float, float, str]]) -> None:
    """Name each point on the first of its sides that is inside the Axes and clear of the others."""
    points = points[:MOST_POINT_LABELS]
    places = [frame.in_points(x, y) for x, y, _text in points]
    taken = [Bbox([place - 2, place + 2]) for place in places]
    for (x, y, name), place in zip(points, places, strict=True):
        text = fitted(name, frame.width / 3)
        size = measure(text)
        corners = [(dx, dy) for dy in (-LINE / 2, 2, -LINE - 2) for dx in (4, -size - 4)]
        for corner in corners:
            box = Bbox.from_bounds(*corner, size, LINE).translated(*place)
            inside = box.x0 >= 0 and box.x1 <= frame.width + 3 and box.y0 >= 0
            if inside and not box.count_overlaps(taken):
                taken.append(box)
                offset = (corner[0], corner[1] + LINE / 2)
                frame.ax.annotate(
                    text, (x, y), offset, textcoords="offset points", va="center", **frame.style()
                )
                break
