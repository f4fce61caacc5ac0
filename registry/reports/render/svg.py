"""Bar and line charts: shapes in inline SVG, and labels in HTML, so that text wraps and keeps its size at any width.

No style attribute is used, so they pass a strict content security policy. Their style sheet is chart.css.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from registry.core.terminal import plain

STYLE = Path(__file__).with_name("chart.css").read_text("utf-8")
MAX_LABEL_CHARACTERS = 140
LEAST_RANGE = 0.1  # A line's scale spans at least this share of its top, so that noise does not look like a trend.
MOST_DOTS = 31


class Bar(NamedTuple):
    label: str
    parts: Sequence[tuple[float, str]]  # Each length, with its colour.
    figure: str
    interval: tuple[float, float, float] | None = None  # Low, estimate and high.
    start: float = 0
    href: str | None = None  # Where its label leads.


class Line(NamedTuple):
    label: str
    values: Sequence[float | None]  # None leaves a gap.
    figure: Callable[[float], str]


class Band(NamedTuple):
    """A band behind some places of every line."""

    name: str
    colour: str
    places: Sequence[int]
    is_start: bool = False  # A rule before each place, and no band.


def bar_chart(
    title: str,
    bars: Sequence[Bar],
    legend: Sequence[tuple[str, str]] = (),
    tick: Callable[[float], str] = lambda value: f"{value:,.0f}",
) -> Markup:
    """A row for each bar, over one axis. `legend` pairs a name with its colour. Empty when there is nothing to draw."""
    ends = [max(bar.start + sum(size for size, _ in bar.parts), bar.interval[2] if bar.interval else 0) for bar in bars]
    if not any(ends):
        return Markup()
    most = max(ends)
    ticks = range(0, int(most) + 1, _step(most))

    def x(value: float) -> str:
        return f"{100 * value / most:.2f}%"

    grid = [_shape("line", x1=x(at), x2=x(at), y2="100%", stroke="currentColor", stroke_opacity=0.12) for at in ticks]
    rows = [
        Markup('<div class="row"><span>{}</span>{}<b>{}</b></div>').format(
            _label(bar), _svg([*grid, *_bar(bar, x)]), plain(bar.figure)
        )
        for bar in bars
    ]
    axis = _svg([Markup('<text x="{}" y="14">{}</text>').format(x(at), tick(at)) for at in ticks])
    return Markup(
        '<div class="chart" role="group" aria-label="{}">{}{}<div class="row axis">{}</div></div>',
    ).format(title, chart_legend(legend), Markup().join(rows), axis)


def line_chart(title: str, lines: Sequence[Line], marks: Sequence[Band], ends: Sequence[str], colour: str) -> Markup:
    """A row for each line, on a scale of its own, with its first and last figure. `ends` label the axis."""
    places = len(lines[0].values)
    behind = [shape for mark in marks for shape in _mark(mark, places)]
    rows = []
    for line in lines:
        known = [value for value in line.values if value is not None]
        figure = " → ".join(map(line.figure, (known[0], known[-1]) if len(known) > 1 else known))
        row = Markup('<div class="row"><span>{}</span>{}<b>{}</b></div>')
        rows.append(row.format(plain(line.label), _svg([*behind, *_line(line.values, colour)]), figure))
    legend = chart_legend([(mark.name, mark.colour) for mark in marks if mark.places])
    return Markup(
        '<div class="chart lines" role="group" aria-label="{}">{}{}<p class="ends"><i>{}</i> <i>{}</i></p></div>'
    ).format(title, legend, Markup().join(rows), *ends)


def _mark(mark: Band, places: int) -> Iterator[Markup]:
    runs = groupby(enumerate(mark.places), lambda item: item[0] if mark.is_start else item[1] - item[0])
    for _, run in runs:
        first, *rest = (place for _, place in run)
        left, width = f"{100 * first / places:.2f}%", f"{100 * (1 + len(rest)) / places:.2f}%"
        if mark.is_start:
            yield _shape("line", x1=left, x2=left, y2="100%", stroke=mark.colour, stroke_width=2)
        else:
            yield _shape("rect", x=left, width=width, height="100%", fill=mark.colour, fill_opacity=0.3)


def _line(values: Sequence[float | None], colour: str) -> Iterator[Markup]:
    known = [value for value in values if value is not None]
    middle, height = (max(known) + min(known)) / 2, max(max(known) - min(known), LEAST_RANGE * max(known)) or 1
    points = [
        None
        if value is None
        else (f"{100 * (at + 0.5) / len(values):.2f}", f"{50 - 64 * (value - middle) / height:.0f}")
        for at, value in enumerate(values)
    ]
    steps = (f"{'L' if before else 'M'}{point[0]} {point[1]}" for before, point in pairwise([None, *points]) if point)
    path = _shape("path", d="".join(steps), stroke=colour, stroke_width=2, vector_effect="non-scaling-stroke")
    yield Markup('<svg viewBox="0 0 100 100" preserveAspectRatio="none" fill="none">{}</svg>').format(path)
    for x, y in filter(None, points if len(points) <= MOST_DOTS else points[-1:]):
        yield _shape("circle", cx=f"{x}%", cy=f"{y}%", r=2.5, fill=colour)


def chart_legend(legend: Sequence[tuple[str, str]]) -> Markup:
    """Each name beside its colour. An entry with no colour stands for the intervals."""
    keys = (
        Markup("<span>{} {}</span>").format(
            _svg(
                [_shape("rect", width="100%", height="100%", fill=colour)] if colour else _whisker("0", "50%", "100%")
            ),
            plain(name),
        )
        for name, colour in legend
    )
    return Markup('<p class="legend">{}</p>').format(Markup().join(keys)) if legend else Markup()


def _step(most: float) -> int:
    """A round number that gives up to three grid lines after zero, whose figures still fit on a phone."""
    power = 10 ** max(0, math.floor(math.log10(most / 3)))
    return int(next(power * factor for factor in (1, 2, 5, 10) if power * factor * 3 >= most))


def _label(bar: Bar) -> str:
    label = plain(bar.label if len(bar.label) <= MAX_LABEL_CHARACTERS else f"{bar.label[:MAX_LABEL_CHARACTERS]}…")
    return Markup('<a href="{}">{}</a>').format(bar.href, label) if bar.href else label


def _bar(bar: Bar, x: Callable[[float], str]) -> Iterator[Markup]:
    at = bar.start
    for size, colour in bar.parts:
        if size:  # The outline keeps a very short bar visible.
            yield _shape("rect", x=x(at), y="14%", width=x(size), height="72%", fill=colour, stroke=colour)
        at += size
    if bar.interval:
        yield from _whisker(*map(x, bar.interval))


def _whisker(low: str, middle: str, high: str) -> list[Markup]:
    ends = ((low, low, "30%", "70%"), (low, high, "50%", "50%"), (high, high, "30%", "70%"))
    lines = [_shape("line", x1=a, x2=b, y1=c, y2=d, stroke="currentColor", stroke_width=1.5) for a, b, c, d in ends]
    return [*lines, _shape("circle", cx=middle, cy="50%", r=3.5)]


def _svg(shapes: Sequence[Markup]) -> Markup:
    return Markup('<svg aria-hidden="true" fill="currentColor">{}</svg>').format(Markup().join(shapes))


def _shape(tag: str, **values: object) -> Markup:
    attributes = (Markup('{}="{}"').format(name.replace("_", "-"), value) for name, value in values.items())
    return Markup("<{} {}/>").format(tag, Markup(" ").join(attributes))
