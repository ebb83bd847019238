"""Scores as a table for the terminal, and as plots."""

import math
import re
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from lm.base.files import StrPath, locate, replacing
from lm.errors import InputError
from reducer.extras import require

Scores = Sequence[dict[str, Any]]

_TITLES = {"rouge1": "ROUGE-1", "rouge2": "ROUGE-2", "rougeL": "ROUGE-L"}
_PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_SETTING = re.compile(r"(?<=.)[-_ ][\d.]+$")


def rouge_table(systems: Scores) -> str:
    """In points out of 100. The half-width of F's 95% interval follows it."""
    rows = [["system", *(f"{title} P / R / F" for title in _TITLES.values()), "syllables", "compression"]]
    for system in systems:
        cells = [_rouge_cell(**system[metric]) for metric in _TITLES]
        rows.append([system["system"], *cells, f"{system['syllables']:.1f}", _shown(system["compression"], ".1%")])
    return f"{_table(rows)}\n{systems[0]['sentences']:,} sentences; {systems[0]['signature']}"


def judging_table(systems: Scores) -> str:
    styles = {"judged": ",", "syntax": ".1%", "fact": ".1%", "sound": ".1%", "completeness": ".2f", "agreement": ".1%"}
    rows = [[system["system"], *(_shown(system[name], style) for name, style in styles.items())] for system in systems]
    return _table([["system", *styles], *rows])


def check_plot(path: StrPath) -> None:
    require("matplotlib", "plot", "--plot")
    if Path(path).suffix.lower() not in _PLOT_SUFFIXES:
        raise InputError(f"--plot {path}: its name must end with {', '.join(_PLOT_SUFFIXES)}")
    locate(path)


def plot(systems: Scores, path: StrPath) -> None:
    """Systems whose names differ only in a final number, such as viterbi-8 and viterbi-12, make one curve."""
    check_plot(path)
    from matplotlib.figure import Figure

    length = "syllables" if systems[0]["compression"] is None else "compression"
    curves: dict[str, list[dict[str, Any]]] = {}
    for system in sorted(systems, key=lambda system: system[length]):
        curves.setdefault(_SETTING.sub("", system["system"]), []).append(system)
    figure = Figure(figsize=(12, 4), layout="constrained")
    for axes, (metric, title) in zip(figure.subplots(1, len(_TITLES)), _TITLES.items(), strict=True):
        for number, points in enumerate(curves.values()):
            lengths, style = [point[length] for point in points], f"C{number % 10}"
            axes.plot(lengths, [point[metric]["f"] for point in points], style + "os^D"[number // 10 % 4] + "-")
            ends = [point[metric]["f_interval"] or [point[metric]["f"]] * 2 for point in points]
            axes.vlines(lengths, *zip(*ends, strict=True), style)
        axes.set(ylabel=f"{title} F", xlabel="syllables" if length == "syllables" else "share of syllables kept")
        axes.grid(alpha=0.3)
    for label in figure.legend(axes.lines, list(curves), loc="outside right upper").get_texts():
        label.set_parse_math(False)
    _save(figure, path)


def plot_perplexities(
    edges: Sequence[float], counts: Sequence[int], thresholds: Sequence[float], path: StrPath
) -> None:
    """A histogram, and the share that each threshold would keep."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogFormatter, MaxNLocator, PercentFormatter

    figure, total = Figure(figsize=(9, 6), layout="constrained"), sum(counts)
    spread, shares = figure.subplots(2, sharex=True)
    spread.stairs(counts, edges, fill=True)
    spread.set(title=f"records with a perplexity: {total:,}", ylabel="records", ylim=(0, 1.05 * max(1, *counts)))
    spread.set_xscale("log")
    spread.yaxis.set_major_locator(MaxNLocator(integer=True))
    shares.plot(edges, [count / max(total, 1) for count in accumulate(counts, initial=0)])
    shares.set(xlabel="perplexity", ylabel="share at or below", ylim=(0, 1.02))
    shares.yaxis.set_major_formatter(PercentFormatter(1))
    shares.xaxis.set_major_formatter("{x:,.10g}")
    shares.xaxis.set_minor_formatter(LogFormatter(minor_thresholds=(2, 0.5)))
    for axes in spread, shares:
        axes.grid(alpha=0.3, which="both")
        for threshold in filter(math.isfinite, thresholds):
            axes.axvline(threshold, color="C3", linestyle="--", label=f"threshold {threshold:,g}")
    if spread.lines:
        spread.legend()
    _save(figure, path)


def _save(figure: Any, path: StrPath) -> None:
    with replacing(path) as draft:
        figure.savefig(draft, dpi=120)


def _rouge_cell(p: float, r: float, f: float, f_interval: list[float] | None) -> str:
    margin = f" ±{50 * (f_interval[1] - f_interval[0]):.1f}" if f_interval else ""
    return f"{100 * p:.1f} / {100 * r:.1f} / {100 * f:.1f}{margin}"


def _shown(value: float | None, style: str) -> str:
    return "-" if value is None else format(value, style)


def _table(rows: list[list[str]]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("   ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows)
