"""Where the marks of an agent's chart go. Across is in percent, and up is a share of the top."""

from dataclasses import dataclass
from math import ceil, floor, log10
from statistics import fmean

from ...common.text import counted
from ..causes import CAUSES
from ..read import times as when
from . import sentences
from .model import Agent, RefusalReport, RunRow

_MOST_SLOTS = 130
_DAY = 86400
_STEPS = (
    60,
    300,
    900,
    3600,
    3 * 3600,
    6 * 3600,
    *(_DAY * n for n in (1, 2, 4, 7, 14, 28, 91, 364)),
)


@dataclass
class Bar:
    x: float
    parts: list[tuple[str, float, float]]  # Each cause, with its foot and its height.
    title: str
    files: float | None  # A share of the most that any bar changed.
    idle: bool


@dataclass
class Chart:
    top: float
    width: float
    bars: list[Bar]
    means: list[tuple[float, float, float, str]]  # From, to, height and label, for each period.
    splits: list[float]
    changes: list[tuple[float, str]]
    ticks: list[tuple[float, str]]
    averaged: bool  # Whether some bar stands for several runs.


def of(report: RefusalReport, agent: Agent) -> Chart:
    """Agents share one time axis, so that a date is at the same place in each chart."""
    ends = [_seconds(each.timeline[end].time) for each in report.agents.values() for end in (0, -1)]
    first, last = min(ends), max(ends)
    first, last = (first, last) if last > first else (first - 60, last + 60)
    densest = max(_runs_across(each, last - first) for each in report.agents.values())
    slots = min(max(ceil(densest), 24), _MOST_SLOTS)

    def across(seconds: float) -> float:
        return round(1.5 + 97 * (seconds - first) / (last - first), 2)

    width = round(min(76 / slots, 2.6), 2)
    grouped: list[tuple[float, list[RunRow]]] = []
    for row in agent.timeline:
        x = across(_seconds(row.time))
        if not grouped or x - grouped[-1][0] > width or row.period != grouped[-1][1][0].period:
            grouped.append((x, []))
        grouped[-1][1].append(row)
    top = _round_up(max(fmean(row.refusals for row in rows) for _, rows in grouped))
    most_files = max(row.files_changed or 0 for row in agent.timeline) or 1
    bars = [_bar(x, rows, top, most_files) for x, rows in grouped]
    means: list[tuple[float, float, float, str]] = []
    for place, period in enumerate(agent.periods):
        if times := [row.time for row in agent.timeline if row.period == place]:
            left, right = across(_seconds(times[0])) - 0.5, across(_seconds(times[-1])) + 0.5
            means.append((left, right, (period.per_run or 0) / top, sentences.rate(period.per_run)))
    step = next((step for step in _STEPS if (last - first) / step <= 7), (last - first) // 5)
    ticks = (step * n for n in range(ceil(first / step), floor(last / step) + 1))
    form = "%H:%M" if step < _DAY else "%d %b" if step < 91 * _DAY else "%b %Y"
    return Chart(
        top=top,
        width=width,
        bars=bars,
        means=means,
        splits=[across(at) for at in map(_seconds, report.splits) if first <= at <= last],
        changes=[(across(_seconds(mark.time)), sentences.change(mark)) for mark in agent.changes],
        ticks=[(across(at), format(when.utc(at), form)) for at in ticks if 3 < across(at) < 97],
        averaged=len(grouped) < agent.runs,
    )


def _bar(x: float, rows: list[RunRow], top: float, most_files: int) -> Bar:
    parts: list[tuple[str, float, float]] = []
    foot = 0.0
    for cause in CAUSES:
        if height := fmean(row.by_cause[cause] for row in rows) / top:
            parts.append((cause, foot, height))
            foot += height
    refusals = counted(sum(row.refusals for row in rows), "refusal")
    title = f"{sentences.moment(rows[0].time)}: {refusals} in {counted(len(rows), 'run')}"
    known = [row.files_changed for row in rows if row.files_changed is not None]
    title += f", {counted(sum(known), 'file')} changed" * bool(known)
    files = fmean(known) / most_files if known else None
    return Bar(x, parts, title, files, any(row.idle for row in rows))


def _runs_across(agent: Agent, span: float) -> float:
    """How many runs would fill the axis at this agent's pace."""
    own = _seconds(agent.timeline[-1].time) - _seconds(agent.timeline[0].time)
    return (agent.runs - 1) * span / own if own else 1


def _round_up(value: float) -> float:
    """An even number with few digits, so that half of it is whole too."""
    unit = 2 * 10 ** max(floor(log10(max(value, 1) / 2)), 0)
    return max(ceil(value / unit), 1) * unit


def _seconds(stamp: str) -> float:
    return when.in_record(stamp) or 0
