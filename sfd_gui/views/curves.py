"""The second views that plot one value per frame."""

import numpy as np
from PyQt6.QtGui import QPainter

from sfd_engine.basics import Array
from sfd_gui.views.lane import Lane, Subject, Ticks, draw_note
from sfd_gui.views.legend import Key
from sfd_gui.views.painting import (
    Axes,
    Columns,
    colour_image,
    curve,
    draw_image,
    hairline,
    pen,
    rgb,
    table_image,
)

_SAMPLED_FRAMES = 2000  # enough to choose the scale of an axis
_STRIP = 0.17  # of the height of the score


def _sampled(values: Array) -> Array:
    return values[:: max(1, len(values) // _SAMPLED_FRAMES)]


def _counts(numbers: Array) -> Array:
    """How many different fragments each frame holds."""
    return np.count_nonzero(np.diff(np.sort(numbers, axis=1), axis=1, prepend=0), axis=1)


def _fill_steps(
    painter: QPainter, axes: Axes, columns: Columns, heights: Array, base: float, name: str
) -> None:
    """The area under a staircase, as an image, which is far quicker to draw than a polygon."""
    rows = max(2, round(axes.y(base) - axes.rect.top()))
    levels = base + (np.arange(rows) + 0.5) / rows * (axes.high - base)
    table = np.array([[0, 0, 0, 0], [*rgb(name), 90]], np.uint8)
    image = table_image((heights[:, None] > levels).view(np.uint8), table)
    draw_image(painter, axes, image, axes.box(*columns.span_s, base, axes.high), smooth=False)


def _draw_steps(painter: QPainter, axes: Axes, columns: Columns, heights: Array, name: str) -> None:
    x = np.repeat(axes.xs(columns.edges_s(np.arange(len(heights) + 1))), 2)[1:-1]
    painter.strokePath(curve(x, np.repeat(axes.ys(heights), 2)), hairline(name, axes))


class CountsLane(Lane):
    """`stages` picks the inharmonic fragments before onset grouping, after it, or both."""

    unit = "Fragments"

    def __init__(
        self,
        method: str | None = None,
        stages: tuple[str, ...] = ("before", "after"),
        stretch: float = 1.0,
    ) -> None:
        self.method, self._stages, self.stretch = method, stages, stretch

    def _series(self, subject: Subject) -> list[tuple[Key, Array]]:
        result, colours = subject.result(self.method), subject.colours
        if result is None:
            return []
        before, after = result.layers.watershed, result.layers.onset_groups
        if before is None or after is None:
            return [(Key("fragments", colours.accent), result.fragments)]
        series = {
            "before": (Key("before onset grouping", colours.faint), before),
            "after": (Key("after onset grouping", colours.accent), after),
        }
        return [series[stage] for stage in self._stages]

    def title(self, subject: Subject) -> str:
        return "Fragments per frame"

    def keys(self, subject: Subject) -> list[Key]:
        return [key for key, _ in self._series(subject)]

    def y_range(self, subject: Subject) -> tuple[float, float]:
        result = subject.result(self.method)
        if result is None:
            return 0.0, 1.0
        numbers = result.fragments if result.layers.watershed is None else result.layers.watershed
        return 0.0, float(_counts(numbers[:: max(1, len(numbers) // 400)]).max()) + 1.5

    def ticks(self, subject: Subject, axes: Axes) -> Ticks:
        step = next((s for s in (1, 2, 5, 10) if axes.y(0) - axes.y(s) > 20), 20)
        return [(count, str(count)) for count in range(0, int(axes.high), step)]

    def draw(self, painter: QPainter, subject: Subject, axes: Axes) -> None:
        columns = subject.columns(axes)
        for key, numbers in self._series(subject):
            counts = _counts(numbers[columns.frames])
            _fill_steps(painter, axes, columns, counts, 0, key.colour)
            _draw_steps(painter, axes, columns, counts, key.colour)


def _strips(subject: Subject) -> tuple[str, ...]:
    return ("found", "true") if subject.document.recording.sources else ("found",)


class ScoreLane(Lane):
    """Heck and Mao's speaker score and weights, over strips that say whose each frame is."""

    unit = "nats"
    method = "speaker-weighted"

    def _source(self, subject: Subject) -> str | None:
        own = subject.document.settings.method == self.method
        return None if own else self.method

    def title(self, subject: Subject) -> str:
        sources = subject.document.recording.sources
        return "Speaker score (“true” is from the clean sources)" if sources else "Speaker score"

    def keys(self, subject: Subject) -> list[Key]:
        colours = subject.colours
        return [
            Key("score", colours.text, "line"),
            Key("θ", colours.warning, "line"),
            Key("weight", colours.accent),
            Key("target", colours.target),
            Key("background", colours.other),
        ]

    def _score_range(self, subject: Subject) -> tuple[float, float]:
        result = subject.result(self._source(subject))
        if result is None or result.layers.speaker_score is None:
            return -1.0, 1.0
        low, high = np.quantile(_sampled(result.layers.speaker_score), [0.005, 0.995])
        threshold = result.settings.weighting.threshold
        low, high = min(low, threshold - 0.5), max(high, threshold + 0.5)
        return float(low - 0.06 * (high - low)), float(high + 0.06 * (high - low))

    def y_range(self, subject: Subject) -> tuple[float, float]:
        low, high = self._score_range(subject)
        return low - _STRIP * len(_strips(subject)) * (high - low), high

    def ticks(self, subject: Subject, axes: Axes) -> Ticks:
        low, high = self._score_range(subject)
        step = next((s for s in (0.5, 1, 2, 5, 10, 20) if axes.y(0) - axes.y(s) > 22), 50)
        values = np.arange(np.ceil(low / step), high / step) * step + 0.0
        clear = [value for value in values.tolist() if axes.y(low) - axes.y(value) > 7]
        return [(value, f"{value:g}".replace("-", "−")) for value in clear] + [
            (low - (row + 0.55) * _STRIP * (high - low), name)
            for row, name in enumerate(_strips(subject))
        ]

    def draw(self, painter: QPainter, subject: Subject, axes: Axes) -> None:
        document, colours = subject.document, subject.colours
        result = subject.result(self._source(subject))
        score = result.layers.speaker_score if result else None
        weights = result.layers.frame_weights if result else None
        if result is None or score is None or weights is None:
            draw_note(painter, subject, axes, subject.awaited(self.method))
            return
        columns = subject.columns(axes)
        low, high = self._score_range(subject)
        painter.setOpacity(0.4 if document.looks_outdated else 1.0)
        heights = low + weights[columns.frames] * (high - low) * 0.97
        _fill_steps(painter, axes, columns, heights, low, colours.accent)

        strips = [weights[columns.frames] > 0.5]
        measures = document.measures
        if document.recording.sources and measures and measures.a_priori_frames is not None:
            strips.append(measures.a_priori_frames[columns.frames])
        table = np.array([rgb(colours.other), rgb(colours.target)])
        depth = _STRIP * (high - low)
        for row, owned in enumerate(strips):
            box = axes.box(*columns.span_s, low - (row + 1) * depth, low - row * depth)
            image = colour_image(table.take(owned[:, None], axis=0))
            draw_image(painter, axes, image, box.adjusted(0, 2, 0, 0), smooth=False)

        threshold = result.settings.weighting.threshold
        line = axes.box(axes.start_s, axes.end_s, threshold, threshold)
        painter.setPen(pen(colours.warning, 1.5))
        painter.drawLine(line.topLeft(), line.topRight())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, columns.stride == 1)
        y = axes.ys(score[columns.frames].clip(low, high))
        line_pen = pen(colours.text, 1)
        line_pen.setCosmetic(not axes.print)
        painter.strokePath(curve(axes.xs(columns.centres_s), y), line_pen)
