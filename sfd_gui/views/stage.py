"""Lanes laid out in columns with their axes, on the screen or on paper."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import ceil, log10

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QResizeEvent
from PyQt6.QtWidgets import QGraphicsItem, QWidget

from sfd_gui.views import legend
from sfd_gui.views.lane import Lane, Subject
from sfd_gui.views.painting import CENTRE, Axes, clock, pen
from sfd_gui.views.shading import draw_level_bar

_GAP = 6
_PRINT_FONT_PIXELS = 12.8
_TIME_STEPS_S = (
    0.005,
    0.01,
    0.02,
    0.05,
    0.1,
    0.2,
    0.5,
    1,
    2,
    5,
    10,
    15,
    30,
    60,
    120,
    300,
    600,
    1800,
)


class _Sheet(pg.GraphicsWidget):
    """A rectangle painted by a function. On screen its picture is kept while its inputs last."""

    def __init__(self, draw: Callable[[QPainter, QRectF], None], font: QFont) -> None:
        super().__init__()
        self._draw, self._font = draw, font
        self._shown: object = None

    def show_inputs(self, *inputs: object) -> None:
        if inputs != self._shown:
            self._shown = inputs
            self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setClipRect(self.rect())
        painter.setFont(self._font)
        self._draw(painter, self.rect())


class _Axis(pg.AxisItem):
    """An axis that is told its ticks."""

    def __init__(self, side: str, font: QFont) -> None:
        super().__init__(side, maxTickLength=4)
        self.setStyle(tickFont=font, hideOverlappingLabels=False, tickAlpha=255)
        self._shown: object = None

    def show_ticks(self, low: float, high: float, ticks: list[tuple[float, str]]) -> None:
        if self._shown != (low, high, ticks):
            self._shown = (low, high, ticks)
            self.setRange(low, high)
            self.setTicks([ticks])


class _Plot:
    """The items that show one lane."""

    def __init__(self, stage: "Stage", lane: Lane) -> None:
        self.stage, self.lane = stage, lane
        font = stage.small_font
        self.header = _Sheet(self._draw_header, font)
        self.body = _Sheet(self._draw_body, stage.font())
        self.margins = _Sheet(self._draw_margins, font)
        self.left = _Axis("left", font)
        self.bottom = _Axis("bottom", font)
        self.has_bottom = False
        self.items = (self.margins, self.header, self.body, self.left, self.bottom)
        for item in self.items:
            if not stage.for_print:
                item.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
            stage.scene().addItem(item)

    @property
    def axes(self) -> Axes:
        subject = self.stage.subject
        ranges = (*self.lane.x_range(subject), *self.lane.y_range(subject))
        return Axes(self.body.geometry(), *ranges, self.stage.for_print)

    def header_height(self, width: float) -> float:
        subject, metrics = self.stage.subject, QFontMetricsF(self.stage.small_font)
        title, keys = self.lane.title(subject), self.lane.keys(subject)
        if not title and not keys:
            return 0
        places = legend.place(title, keys, width, metrics)
        return legend.row_height(metrics) * (1 + (places[-1][0] if places else 0))

    def arrange(self, body: QRectF, header_height: float) -> None:
        stage, colours = self.stage, self.stage.subject.colours
        left, right, below = stage.left_margin, stage.right_margin, stage.axis_height
        self.header.setGeometry(
            body.x(), body.y() - header_height, body.width() + right, header_height
        )
        self.body.setGeometry(body)
        self.margins.setGeometry(body.adjusted(-left, 0, right, below * self.has_bottom))
        self.left.setWidth(left)
        self.left.setGeometry(body.x() - left + 1, body.y(), left, body.height())
        self.bottom.setHeight(below)
        self.bottom.setGeometry(body.x(), body.bottom() - 1, body.width(), below)
        self.bottom.setVisible(self.has_bottom)
        for axis in (self.left, self.bottom):
            if axis.textPen().color() != QColor(colours.muted):
                axis.setPen(colours.border)
                axis.setTextPen(colours.muted)
        axes = self.axes
        self.left.show_ticks(axes.low, axes.high, self.lane.ticks(stage.subject, axes))
        self.redraw()

    def redraw(self) -> None:
        subject = self.stage.subject
        self.header.show_inputs(subject.colours, self.lane.title(subject), self.lane.keys(subject))
        self.scroll()

    def scroll(self) -> None:
        subject, axes = self.stage.subject, self.axes
        self.body.show_inputs(subject.colours, axes, self.lane.inputs(subject))
        self.margins.show_inputs(subject.colours, self.has_bottom, _time_title(subject))
        if self.has_bottom:
            offset_s = self.stage.subject.document.recording.start_s * self.lane.on_time_axis
            self.bottom.show_ticks(axes.start_s, axes.end_s, _time_ticks(axes, offset_s))

    def _draw_header(self, painter: QPainter, rect: QRectF) -> None:
        subject = self.stage.subject
        title, keys = self.lane.title(subject), self.lane.keys(subject)
        legend.draw(painter, self.body.width(), title, keys, subject.colours)

    def _draw_body(self, painter: QPainter, rect: QRectF) -> None:
        subject = self.stage.subject
        painter.fillRect(rect, QColor(subject.colours.canvas))
        painter.save()
        self.lane.draw(painter, subject, replace(self.axes, rect=rect))
        painter.restore()
        painter.setPen(pen(subject.colours.border))
        painter.drawRect(rect.adjusted(0.5, 0.5, -0.5, -0.5))

    def _draw_margins(self, painter: QPainter, rect: QRectF) -> None:
        stage, line = self.stage, QFontMetricsF(painter.font()).height()
        body = self.body.geometry().translated(-self.margins.pos())
        painter.setPen(pen(stage.subject.colours.muted))
        if self.has_bottom:
            title = self.lane.x_title or _time_title(stage.subject)
            painter.drawText(
                QRectF(body.x(), rect.bottom() - line, body.width(), line), CENTRE, title
            )
        if self.lane.level_bar:
            beside = QRectF(body.right(), body.y(), stage.right_margin, body.height())
            draw_level_bar(painter, beside, stage.subject.colours)
        painter.translate(2, body.bottom())
        painter.rotate(-90)
        unit = self.lane.unit
        if painter.fontMetrics().horizontalAdvance(unit) > body.height():
            unit = unit.partition("(")[2].rstrip(")")
        painter.drawText(QRectF(0, 0, body.height(), line), CENTRE, unit)


def _time_title(subject: Subject) -> str:
    late = subject.document.recording.start_s + subject.document.view_s[1] >= 60
    return "Time (min:s)" if late else "Time (s)"


def _time_ticks(axes: Axes, offset_s: float) -> list[tuple[float, str]]:
    """Round times on the file's own clock."""
    step = next((s for s in _TIME_STEPS_S if s * axes.pixels_per_s >= 64), _TIME_STEPS_S[-1])
    decimals = max(0, ceil(-log10(step)))
    first = ceil((axes.start_s + offset_s) / step - 1e-6)
    times_s = np.arange(first, (axes.end_s + offset_s) / step + 1e-6) * step
    return [(t - offset_s, clock(t, decimals)) for t in times_s.tolist()]


class Stage(pg.GraphicsView):
    subject: Subject

    def __init__(self, parent: QWidget | None = None, for_print: bool = False) -> None:
        self._columns: list[list[_Plot]] = []
        super().__init__(parent)
        self.for_print = for_print
        if for_print:  # hinted widths hold only for the pixels of this screen
            font = self.font()
            font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
            font.setPointSizeF(_PRINT_FONT_PIXELS * 72 / self.logicalDpiY())
            self.setFont(font)
        self.small_font = QFont(self.font())
        self.small_font.setPointSizeF(self.font().pointSizeF() * 0.94)
        metrics = QFontMetricsF(self.small_font)
        self.left_margin = round(metrics.horizontalAdvance("3500") + metrics.height() + 16)
        self.right_margin = round(metrics.horizontalAdvance("−40") + 28)
        self.axis_height = round(2 * metrics.height() + 6)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setViewportUpdateMode(self.ViewportUpdateMode.BoundingRectViewportUpdate)

    @property
    def lanes(self) -> list[Lane]:
        return [plot.lane for column in self._columns for plot in column]

    def axes(self, lane: Lane) -> Axes:
        return self._plot(lane).axes

    def lane_at(self, position: QPointF) -> Lane | None:
        plots = (plot for column in self._columns for plot in column)
        return next((p.lane for p in plots if p.body.geometry().contains(position)), None)

    def present(self, subject: Subject, columns: Sequence[Sequence[Lane]]) -> None:
        """Show these lanes, and redraw them all."""
        self.subject = subject
        self.setBackground(subject.colours.window)
        old = {plot.lane: plot for column in self._columns for plot in column}
        self._columns = [
            [old.pop(lane) if lane in old else _Plot(self, lane) for lane in column]
            for column in columns
        ]
        self._remove(list(old.values()))
        self.arrange(QRectF(self.rect()))

    def present_nothing(self) -> None:
        self._remove([plot for column in self._columns for plot in column])
        self._columns = []

    def scroll_lanes(self) -> None:
        """Redraw what depends on the visible range."""
        for column in self._columns:
            for plot in column:
                plot.scroll()

    def redraw(self, lane: Lane) -> None:
        self._plot(lane).redraw()

    def arrange(self, rect: QRectF) -> None:
        width = rect.width() // max(1, len(self._columns))
        for index, column in enumerate(self._columns):
            left = rect.x() + index * width + self.left_margin
            inner = max(40, width - self.left_margin - self.right_margin)
            self._arrange_column(column, QRectF(left, rect.y() + 8, inner, rect.height() - 10))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self.arrange(QRectF(self.rect()))

    def _arrange_column(self, plots: list[_Plot], rect: QRectF) -> None:
        line = QFontMetricsF(self.font()).height()
        timed = [plot for plot in plots if plot.lane.on_time_axis]
        for plot in plots:
            plot.has_bottom = plot in timed[-1:] or bool(plot.lane.x_title)
        headers = [plot.header_height(rect.width()) for plot in plots]
        below = [self.axis_height if plot.has_bottom else _GAP for plot in plots]
        spare = rect.height() - sum(headers) - sum(below) - line * sum(p.lane.lines for p in plots)
        shares = sum(plot.lane.stretch for plot in plots if not plot.lane.lines)
        top = rect.y()
        for plot, header, gap in zip(plots, headers, below, strict=True):
            height = round(line * plot.lane.lines or max(24, spare * plot.lane.stretch / shares))
            plot.arrange(QRectF(rect.x(), top + header, rect.width(), height), header)
            top += header + height + gap

    def _plot(self, lane: Lane) -> _Plot:
        return next(plot for column in self._columns for plot in column if plot.lane is lane)

    def _remove(self, plots: list[_Plot]) -> None:
        for plot in plots:
            for item in plot.items:
                self.scene().removeItem(item)
                item.deleteLater()
