"""The waveform, and the overview strip of a long recording."""

from math import ceil

import numpy as np
from PyQt6.QtGui import QPainter

from sfd_engine.basics import Array
from sfd_engine.features.grid import GRID
from sfd_gui.sound import BLOCK
from sfd_gui.views.lane import Lane, Subject, Ticks
from sfd_gui.views.painting import Axes, curve, hairline, pen, segments


class WaveformLane(Lane):
    lines = 3.2

    def inputs(self, subject: Subject) -> object:
        return subject.document.sound

    def y_range(self, subject: Subject) -> tuple[float, float]:
        peak = 1.08 * subject.document.sound.peak
        return -peak, peak

    def draw(self, painter: QPainter, subject: Subject, axes: Axes) -> None:
        recording, sound = subject.document.recording, subject.document.sound
        per_pixel = recording.rate_hz / axes.pixels_per_s / painter.device().devicePixelRatioF()  # type: ignore[union-attr]
        line = hairline(subject.colours.muted, axes)
        if axes.print:
            per_pixel /= 3
        if per_pixel >= 2 * BLOCK:
            lows, highs, rate_hz = sound.lows, sound.highs, recording.rate_hz / BLOCK
            per_pixel /= BLOCK
        else:
            lows, highs, rate_hz = recording.samples, recording.samples, recording.rate_hz
        stride = max(1, int(per_pixel))
        start = min(len(lows) - 1, max(0, int(axes.start_s * rate_hz))) // stride * stride
        stop = min(len(lows), ceil(axes.end_s * rate_hz) + stride)
        steps = np.arange(0, stop - start, stride)
        x = axes.xs((start + steps + (stride - 1) / 2) / rate_hz)
        if stride == 1:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.strokePath(curve(x, axes.ys(lows[start:stop])), line)
            return
        low = np.minimum.reduceat(lows[start:stop], steps)
        high = np.maximum.reduceat(highs[start:stop], steps)
        zigzag = axes.ys(np.stack([low, high], axis=1).ravel())
        painter.strokePath(curve(np.repeat(x, 2), zigzag), line)


class OverviewLane(Lane):
    """The whole recording: the target's level upwards, the other's downwards."""

    lines = 2.2
    on_time_axis = False

    def inputs(self, subject: Subject) -> object:
        """Its colours may lag by a moment, until the measures follow a new result."""
        document, result = subject.document, subject.document.result
        return document.sound, document.measures, result and result.decoded_frames

    def x_range(self, subject: Subject) -> tuple[float, float]:
        return 0.0, subject.document.duration_s

    def y_range(self, subject: Subject) -> tuple[float, float]:
        return -1.1, 1.1

    def ticks(self, subject: Subject, axes: Axes) -> Ticks:
        return [(0, "all")]

    def draw(self, painter: QPainter, subject: Subject, axes: Axes) -> None:
        colours, columns, result = subject.colours, subject.columns(axes), subject.result(None)
        cells = subject.ratemap[columns.frames]
        cells = cells / max(float(cells.sum(axis=1).max()), 1e-9)
        x = axes.xs(columns.centres_s)

        def bars(low: Array, high: Array, name: str, where: Array) -> None:
            path = segments(x[where], axes.ys(low[where]), x[where], axes.ys(high[where]))
            painter.strokePath(path, pen(name, max(1, float(x[-1] - x[0]) / len(x))))

        level, zero = cells.sum(axis=1), np.zeros(len(x))
        done = columns.frames < (result.decoded_frames if result else 0)
        bars(-level / 2, level / 2, colours.faint, ~done)
        if result is not None:
            bars(zero, (cells * result.soft_mask[columns.frames]).sum(1), colours.target, done)
            bars(-(cells * result.other_mask[columns.frames]).sum(1), zero, colours.other, done)
        measures = subject.document.measures
        if measures is not None and len(measures.forced_starts):
            at = axes.xs(measures.forced_starts * GRID.hop_s)
            top = np.full(len(at), axes.rect.top())
            painter.strokePath(segments(at, top, at, top + 6), pen(colours.ink, 2))
