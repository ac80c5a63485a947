"""Line plots as SVG, which need neither a display nor a plotting library."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape

_COLOURS = ("#d55e00", "#0072b2", "#009e73", "#7b4fa3")
_DASHES = ("none", "none", "7 3", "2 3")
_WIDTH, _HEIGHT, _LEFT, _TOP, _GAP, _LINE = 320, 230, 60, 16, 50, 18


@dataclass(frozen=True)
class Panel:
    """Every panel of a plot names the same curves in the same order. A curve may be empty."""

    x_label: str
    curves: Mapping[str, Sequence[tuple[float, float]]]


def line_plot(panels: Sequence[Panel], y_label: str, level: tuple[str, float]) -> str:
    """Panels side by side on one y axis from zero, with a named level line and one legend."""
    values = [y for panel in panels for curve in panel.curves.values() for _, y in curve]
    y_ticks = _ticks(0, max(*values, level[1], 1) * 1.1)
    parts = [_text(-_TOP - _HEIGHT / 2, 18, y_label, extra='transform="rotate(-90)"')]
    for index, panel in enumerate(panels):
        parts += _panel(panel, _LEFT + index * (_WIDTH + _GAP), y_ticks, level)
    y = _TOP + _HEIGHT + 44
    for index, name in enumerate(panels[0].curves):
        y += _LINE
        parts.append(_line([(_LEFT, y - 4), (_LEFT + 28, y - 4)], _COLOURS[index], _DASHES[index]))
        parts.append(_text(_LEFT + 36, y, name, "start"))
    size = f'width="{_LEFT + len(panels) * (_WIDTH + _GAP) - _GAP // 2}" height="{y + _LINE}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    )
    return "\n".join([head, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])


def _panel(
    panel: Panel, left: int, y_ticks: list[float], level: tuple[str, float]
) -> Iterator[str]:
    values = [x for curve in panel.curves.values() for x, _ in curve]
    x_ticks = _ticks(min(values), max(values))
    low, high, bottom = x_ticks[0], x_ticks[-1], _TOP + _HEIGHT

    def at(x: float, y: float) -> tuple[float, float]:
        return left + _WIDTH * (x - low) / (high - low), bottom - _HEIGHT * y / y_ticks[-1]

    for y in y_ticks:
        yield _line([at(low, y), at(high, y)], "#e4e4e4")
        yield _text(left - 8, at(low, y)[1] + 4, f"{y:g}", "end")
    for x in x_ticks:
        yield _text(at(x, 0)[0], bottom + 18, f"{x:g}")
    yield _text(left + _WIDTH / 2, bottom + 38, panel.x_label)
    yield _line([at(low, level[1]), at(high, level[1])], "#555")
    yield _text(left + 4, at(low, level[1])[1] + 14, level[0], "start")
    for curve, colour, dash in zip(panel.curves.values(), _COLOURS, _DASHES, strict=False):
        if points := [at(*point) for point in curve]:
            yield _line(points, colour, dash)
        yield from (f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{colour}"/>' for x, y in points)


def _ticks(low: float, high: float) -> list[float]:
    """Round numbers that span a range in about five steps."""
    rough = (high - low) / 6
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    return [step * index for index in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _line(points: Sequence[tuple[float, float]], colour: str, dash: str = "none") -> str:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    style = f'fill="none" stroke="{colour}" stroke-width="1.6" stroke-dasharray="{dash}"'
    return f'<polyline points="{path}" {style}/>'


def _text(x: float, y: float, text: str, anchor: str = "middle", extra: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {extra}>{escape(text)}</text>'
