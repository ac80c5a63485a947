"""The line above a lane that names it and every colour in it."""

from collections.abc import Sequence
from typing import NamedTuple

from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QBrush, QColor, QFontMetricsF, QPainter

from sfd_gui.theme import Colours
from sfd_gui.views.painting import LEFT, pen

_SWATCH = 11
_GAP = 13
#: They tell neighbouring fragments apart, and keep clear of the talkers' and pitches' hues.
ASSORTED = ("#e8505b", "#17b8b0", "#d9bd1e", "#f07ab8", "#a9714b", "#62c9e0", "#b8325f")


class Key(NamedTuple):
    """`shape` is fill, frame, line, dashes, dots, hatch, diamond or assorted."""

    text: str
    colour: str
    shape: str = "fill"


def place(
    title: str, keys: Sequence[Key], width: float, metrics: QFontMetricsF
) -> list[tuple[int, float]]:
    """The row and the left edge of each key: beside the title, and below it when out of room."""
    rows: list[list[float]] = [[]]
    room = width - metrics.horizontalAdvance(title) - _GAP
    for key in keys:
        needed = _GAP + _SWATCH + 5 + metrics.horizontalAdvance(key.text)
        if needed > room:
            rows.append([])
            room = width + _GAP
        rows[-1].append(needed)
        room -= needed
    return [
        (row, width - sum(widths[index:]) + _GAP)
        for row, widths in enumerate(rows)
        for index in range(len(widths))
    ]


def row_height(metrics: QFontMetricsF) -> float:
    return round(metrics.height() + 3)


def draw(
    painter: QPainter, width: float, title: str, keys: Sequence[Key], colours: Colours
) -> None:
    metrics = QFontMetricsF(painter.font())
    height = row_height(metrics)
    painter.setPen(pen(colours.text))
    shown = metrics.elidedText(title, Qt.TextElideMode.ElideRight, width)
    painter.drawText(QRectF(0, 0, width, height), LEFT, shown)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for key, (row, left) in zip(keys, place(title, keys, width, metrics), strict=True):
        top = row * height
        _swatch(painter, QRectF(left, top + (height - _SWATCH) / 2, _SWATCH, _SWATCH), key)
        painter.setPen(pen(colours.muted))
        painter.drawText(QRectF(left + _SWATCH + 5, top, width, height), LEFT, key.text)


def draw_diamond(painter: QPainter, centre: QPointF, colour: str) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawPolygon(*(centre + QPointF(*p) for p in ((-5, 0), (0, -5), (5, 0), (0, 5))))


def _swatch(painter: QPainter, box: QRectF, key: Key) -> None:
    middle = box.center().y()
    painter.setBrush(Qt.BrushStyle.NoBrush)
    match key.shape:
        case "fill":
            painter.fillRect(box, QColor(key.colour))
        case "frame":
            painter.setPen(pen(key.colour, 2))
            painter.drawRect(box.adjusted(1, 1, -1, -1))
        case "line" | "dashes":
            style = Qt.PenStyle.DotLine if key.shape == "dashes" else None
            painter.setPen(pen(key.colour, 2, style))
            painter.drawLine(QPointF(box.left() + 1, middle), QPointF(box.right() - 1, middle))
        case "dots":
            for x, y in ((0, 0), (8, 0), (4, 4), (0, 8), (8, 8)):
                painter.fillRect(QRectF(box.x() + x, box.y() + y, 2.2, 2.2), QColor(key.colour))
        case "hatch":
            painter.fillRect(box, QBrush(QColor(key.colour), Qt.BrushStyle.BDiagPattern))
        case "diamond":
            draw_diamond(painter, box.center(), key.colour)
        case "assorted":
            for index in range(3):
                stripe = QRectF(box.x() + index * _SWATCH / 3, box.y(), _SWATCH / 3, _SWATCH)
                painter.fillRect(stripe, QColor(ASSORTED[index]))
