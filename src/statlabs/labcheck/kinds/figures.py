"""Matplotlib figures, judged by the data that they show."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..answer import Answer, Tolerance
from ..finding import Difference, Finding

MOST_POINTS = 50_000
NUMBERED = re.compile(r"[A-Za-z ]+[ _=]*(\d+)")  # as in PC3


@dataclass
class Plot(Answer):
    form = "figure"
    comparable = True
    points: list[float]  # x, y, x, y and so on
    labelled: bool
    log: list[bool]  # for x and y

    def is_sound(self) -> bool:
        return len(self.points) % 2 == 0 and len(self.log) == 2

    def difference(self, given: "Plot", tolerance: Tolerance) -> Finding | None:
        wanted, drawn = (np.reshape(plot.points, (-1, 2)) for plot in (self, given))
        allowance = tolerance.allowance(wanted)
        drawn = drawn[np.argsort(drawn[:, 0])]
        starts = np.searchsorted(drawn[:, 0], wanted[:, 0] - allowance[:, 0], "left")
        stops = np.searchsorted(drawn[:, 0], wanted[:, 0] + allowance[:, 0], "right")
        absent = sum(
            not (np.abs(drawn[start:stop, 1] - height) <= slack).any()
            for start, stop, height, slack in zip(
                starts, stops, wanted[:, 1], allowance[:, 1], strict=True
            )
        )
        if absent:
            return Finding(Difference.POINTS, wrong=absent, of=len(wanted))
        needs_log = zip("xy", self.log, given.log, strict=True)
        linear = [axis for axis, needed, present in needs_log if needed and not present]
        if linear or (self.labelled and not given.labelled):
            return Finding(Difference.AXES, linear_axes=linear, labelled=given.labelled)
        return None


def _main_axes(value: Any) -> Any:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    if isinstance(value, tuple | list | np.ndarray):  # plt.subplots() or ax.plot() as returned
        value = value[-1]
    if isinstance(value, Figure):
        return value.axes[0]
    return value if isinstance(value, Axes) else value.axes


def _as_labelled(axis: Any, positions: np.ndarray) -> np.ndarray:
    """pandas draws bars at 0, 1, 2 and so on, and writes their real values as tick labels."""
    from matplotlib.ticker import ScalarFormatter

    formatter = axis.get_major_formatter()
    if isinstance(formatter, ScalarFormatter) or axis.get_scale() != "linear":
        return positions
    ticks, slots = list(axis.get_majorticklocs()), np.rint(positions).astype(int)
    if ticks != list(range(len(ticks))) or not np.isin(slots, ticks).all():
        return positions
    texts = formatter.format_ticks(ticks)
    if all(numbered := [NUMBERED.fullmatch(text) for text in texts]):
        texts = [found[1] for found in numbered if found]
    try:
        return np.array(texts, dtype=float)[slots]
    except ValueError:  # names, not numbers
        return positions


def read_plot(value: Any) -> Plot:
    """Every point drawn, whether as a line, a marker, a bar's top or a band's edge."""
    from matplotlib.collections import PathCollection
    from matplotlib.container import BarContainer

    axes = _main_axes(value)
    parts = [np.empty((0, 2))]
    parts += [line.get_xydata() for line in axes.lines if line.get_transform() == axes.transData]
    for collection in axes.collections:
        if isinstance(collection, PathCollection):
            parts.append(np.ma.filled(collection.get_offsets(), np.nan))
        else:
            parts += [path.vertices for path in collection.get_paths()]
    for bars in axes.containers:
        if isinstance(bars, BarContainer):
            tips = np.array([bar.get_center() for bar in bars], dtype=float).reshape(-1, 2)
            tips[:, int(bars.orientation == "vertical")] = bars.datavalues
            parts.append(tips)
    points = np.concatenate(parts).astype(float)
    points = np.unique(points[np.isfinite(points).all(axis=1)], axis=0)[:MOST_POINTS]
    points[:, 0] = _as_labelled(axes.xaxis, points[:, 0])
    figure = axes.get_figure(root=True)
    labels = [
        axes.get_xlabel() or figure.get_supxlabel(),
        axes.get_ylabel() or figure.get_supylabel(),
    ]
    scales = [axes.get_xscale() == "log", axes.get_yscale() == "log"]
    return Plot(points.ravel().tolist(), all(text.strip() for text in labels), scales)
