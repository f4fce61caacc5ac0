"""Horizontal bar charts as inline SVG. With no style attribute, they pass a strict content security policy."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from markupsafe import Markup

from registry.core.terminal import plain

WIDTH, ROW, LEGEND_ROW = 760, 22, 20
LABEL_CHARACTERS, CHARACTER = 40, 7.2  # A character's width in the widest usual font, on average.


class Bar(NamedTuple):
    label: str
    parts: Sequence[tuple[float, str]]  # Each length, with its colour.
    figure: str
    interval: tuple[float, float, float] | None = None  # Low, estimate and high.
    start: float = 0


def bar_chart(
    title: str,
    bars: Sequence[Bar],
    legend: Sequence[tuple[str, str]] = (),
    tick: Callable[[float], str] = lambda value: f"{value:,.0f}",
) -> Markup:
    """`legend` pairs a name with its colour. Empty when there is nothing to draw."""
    ends = [max(bar.start + sum(size for size, _ in bar.parts), bar.interval[2] if bar.interval else 0) for bar in bars]
    if not any(ends):
        return Markup()
    most, step = max(ends), _step(max(ends))
    left = 24 + round(CHARACTER * min(max(len(bar.label) for bar in bars), LABEL_CHARACTERS))
    right = 30 + round(CHARACTER * max(len(bar.figure) for bar in bars))
    keys, top = _legend(legend, left)
    bottom = top + ROW * len(bars)

    def x(value: float) -> float:
        return round(left + (WIDTH - left - right) * value / most, 1)

    shapes = list(keys)
    for value in range(0, int(most) + 1, step):
        shapes.append(_shape("path", d=f"M{x(value)} {top}V{bottom}", stroke="currentColor", stroke_opacity=0.12))
        shapes.append(_text(tick(value), x(value), bottom + 15, text_anchor="middle", font_size=11, fill_opacity=0.7))
    for index, bar in enumerate(bars):
        shapes.extend(_bar(bar, top + ROW * index + ROW // 2, x))
    return Markup(
        '<svg class="chart" viewBox="0 0 {} {}" role="img" aria-label="{}" font-size="13" fill="currentColor">{}</svg>'
    ).format(WIDTH, bottom + 22, title, Markup().join(shapes))


def _step(most: float) -> int:
    """A round number that gives up to five grid lines."""
    power = 10 ** max(0, math.floor(math.log10(most / 5)))
    return int(next(power * factor for factor in (1, 2, 5, 10) if power * factor * 5 >= most))


def _bar(bar: Bar, y: int, x: Callable[[float], float]) -> Iterator[Markup]:
    label = bar.label if len(bar.label) <= LABEL_CHARACTERS else f"{bar.label[: LABEL_CHARACTERS - 1]}…"
    yield _text(label, x(0) - 10, y + 4, text_anchor="end")
    at = bar.start
    for size, colour in bar.parts:
        if size:
            yield _shape("rect", x=x(at), y=y - 8, width=max(1, round(x(at + size) - x(at), 1)), height=16, fill=colour)
        at += size
    if bar.interval:
        low, middle, high = map(x, bar.interval)
        yield from _whisker(low, middle, high, y)
    yield _text(bar.figure, WIDTH - 2, y + 4, text_anchor="end")


def _whisker(low: float, middle: float, high: float, y: int) -> Iterator[Markup]:
    yield _shape("path", d=f"M{low} {y - 4}v8m0 -4H{high}m0 -4v8", stroke="currentColor", stroke_width=1.5, fill="none")
    yield _shape("circle", cx=middle, cy=y, r=3.5)


def _legend(legend: Sequence[tuple[str, str]], left: int) -> tuple[list[Markup], int]:
    """Its shapes, and its height. An entry with no colour stands for the intervals."""
    shapes: list[Markup] = []
    x, y = left, 10
    for name, colour in legend:
        if x + (width := 34 + 7 * len(name)) > WIDTH:
            x, y = left, y + LEGEND_ROW
        shapes += (
            [_shape("rect", x=x, y=y - 6, width=12, height=12, fill=colour)]
            if colour
            else _whisker(x - 4, x + 5, x + 14, y)
        )
        shapes.append(_text(name, x + 19, y + 4, font_size=12))
        x += width
    return shapes, y + LEGEND_ROW - 4 if legend else 2


def _attributes(values: dict[str, object]) -> Markup:
    return Markup(" ").join(Markup('{}="{}"').format(name.replace("_", "-"), value) for name, value in values.items())


def _shape(tag: str, **values: object) -> Markup:
    return Markup("<{} {}/>").format(tag, _attributes(values))


def _text(text: str, x: float, y: float, **values: object) -> Markup:
    return Markup("<text {}>{}</text>").format(_attributes({"x": x, "y": y, **values}), plain(text))
