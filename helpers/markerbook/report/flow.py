"""The flow of participants. No count in it, and no difference of two, is a few people's."""

from collections.abc import Mapping, Sequence
from textwrap import fill

from matplotlib.figure import Figure

from markerbook.privacy import FEWEST_SHOWN, count_text, is_few
from markerbook.report.style import INK, WIDTH


def _reasons(left_out: Mapping[str, int]) -> str:
    lines = [fill(f"{why}: {count_text(n)}", 34, max_lines=3) for why, n in left_out.items()]
    return "\n".join(["Left out", *lines]) if lines else "None left out"


def flow_chart(left_out: Mapping[str, int], n: int, endings: Sequence[str] = ()) -> Figure:
    """Those ``left_out`` by reason, and the ``n`` analysed, with a line for each kind of ending."""
    text = _reasons(left_out)
    figure = Figure(figsize=(0.5 * WIDTH, 1.8 + 0.2 * len(text.splitlines())))
    axes = figure.subplots()
    # An exact total would give a small count away by subtraction.
    least = n + sum(1 if is_few(count) else count for count in left_out.values())
    most = least + (FEWEST_SHOWN - 2) * sum(map(is_few, left_out.values()))
    read = f"{least:,}" if least == most else f"{least:,} to {most:,}"
    box = {"boxstyle": "square,pad=0.6", "facecolor": "white", "edgecolor": INK, "linewidth": 0.8}
    line = {"color": INK, "linewidth": 0.8, "shrinkA": 0, "shrinkB": 0}
    top = axes.text(0.03, 0.96, f"{read} samples read", va="top", bbox=box)
    last = axes.text(0.03, 0.04, "\n".join([f"{n:,} analysed", *endings]), va="bottom", bbox=box)
    ends = ("axes fraction", last), ("axes fraction", top)
    arrow = line | {"arrowstyle": "-|>", "shrinkA": 6, "shrinkB": 6}
    axes.annotate("", (0.14, 1), (0.14, 0), *ends, arrowprops=arrow)
    aside = line | {"arrowstyle": "<|-", "relpos": (0, 0.5)}
    axes.annotate(text, (0.14, 0.6), (0.3, 0.6), va="center", size=8.5, bbox=box, arrowprops=aside)
    axes.set_axis_off()
    return figure
