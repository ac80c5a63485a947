"""The correlogram of the frame under the pointer, over its summary."""

from dataclasses import replace

import numpy as np
from PyQt6.QtGui import QPainter

from sfd_engine.features.grid import GRID
from sfd_gui.views.cells import BAND, frequency_ticks, pitch_keys
from sfd_gui.views.lane import Lane, Subject, Ticks
from sfd_gui.views.legend import Key
from sfd_gui.views.painting import Axes, clock, colour_image, curve, draw_image, pen, rgb

_SUMMARY_CHANNELS = 22  # the height of the summary, on the channel scale
_MS_PER_LAG = 1000 / GRID.rate_hz


class CorrelogramLane(Lane):
    unit = "Frequency (Hz)"
    on_time_axis = False
    x_title = "Lag (ms)"

    def title(self, subject: Subject) -> str:
        document = subject.document
        if document.correlogram is None:
            return "Correlogram"
        time_s = document.recording.start_s + GRID.seconds(document.correlogram[0])
        return f"Correlogram at {clock(time_s)} s"

    def keys(self, subject: Subject) -> list[Key]:
        colours, result = subject.colours, subject.document.result
        keys = [Key("autocorrelation", colours.hit), Key("summary", colours.accent, "line")]
        if result is not None and result.layers.pitch_hz is not None:
            keys += pitch_keys(subject, None, "line")
        return keys

    def inputs(self, subject: Subject) -> object:
        document = subject.document
        return document.result, document.correlogram and document.correlogram[0]

    def x_range(self, subject: Subject) -> tuple[float, float]:
        from sfd_engine.features.correlogram import LAG_COUNT

        return 0.0, (LAG_COUNT - 1) * _MS_PER_LAG

    def y_range(self, subject: Subject) -> tuple[float, float]:
        return BAND[0] - _SUMMARY_CHANNELS, BAND[1]

    def ticks(self, subject: Subject, axes: Axes) -> Ticks:
        return frequency_ticks(axes)

    def draw(self, painter: QPainter, subject: Subject, axes: Axes) -> None:
        from sfd_engine.features.correlogram import FIRST_ENVELOPE_CHANNEL

        colours, result = subject.colours, subject.document.result
        if subject.document.correlogram is None:
            return
        frame, lags = subject.document.correlogram
        strength = lags.clip(0, 1)[..., None] ** 2
        tint = rgb(colours.canvas) + strength * (rgb(colours.hit) - rgb(colours.canvas))
        box = axes.box(-_MS_PER_LAG / 2, axes.end_s + _MS_PER_LAG / 2, *BAND)
        draw_image(painter, axes, colour_image(tint), box, smooth=True)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        below = axes.box(axes.start_s, axes.end_s, axes.low + 1, BAND[0] - 1)
        scale = replace(axes, rect=below, low=-0.5, high=1.0)
        x = axes.xs(np.arange(len(lags)) * _MS_PER_LAG)
        summary = lags[:, :FIRST_ENVELOPE_CHANNEL].mean(axis=1)
        painter.strokePath(curve(x, scale.ys(summary)), pen(colours.accent, 1.5))
        if result is not None and result.layers.pitch_hz is not None:
            for hz, name in zip(result.layers.pitch_hz[frame], colours.pitches, strict=True):
                if np.isfinite(hz):
                    line = axes.band(1000 / hz, 1000 / hz)
                    painter.setPen(pen(name, 1.5))
                    painter.drawLine(line.topLeft(), line.bottomLeft())
