"""What a drag does in each lane. A plain drag never labels."""

from dataclasses import replace

import numpy as np
from PyQt6.QtCore import QPointF, Qt
from PyQt6.QtGui import QPainter, QPolygonF

from sfd_engine.features.grid import GRID
from sfd_engine.methods.result import TARGET, UNKNOWN, Word
from sfd_gui import commands
from sfd_gui.document import Document
from sfd_gui.regions import lassoed
from sfd_gui.theme import Colours, colour
from sfd_gui.views.painting import Axes, pen
from sfd_gui.views.words import word_box

_EDGE_PIXELS = 5
_SHORTEST_WORD_S = 0.02


class Drag:
    cursor = Qt.CursorShape.ClosedHandCursor

    def __init__(self, document: Document, axes: Axes, start: QPointF) -> None:
        self.document, self.axes, self.start = document, axes, start

    def move(self, position: QPointF) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """The button was let go."""

    def draw(self, painter: QPainter, colours: Colours) -> None:
        """Show what letting go would do."""


class Pan(Drag):
    def move(self, position: QPointF) -> None:
        by_s = (self.start.x() - position.x()) / self.axes.pixels_per_s
        self.document.show_range(self.axes.start_s + by_s, self.axes.end_s + by_s)


class Scrub(Drag):
    """On the overview strip, the view follows the pointer."""

    def move(self, position: QPointF) -> None:
        self.document.pan(self.axes.time_s(position.x()) - sum(self.document.view_s) / 2)


class Select(Drag):
    cursor = Qt.CursorShape.IBeamCursor

    def move(self, position: QPointF) -> None:
        self.document.select((self.axes.time_s(self.start.x()), self.axes.time_s(position.x())))


class Lasso(Drag):
    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, document: Document, axes: Axes, start: QPointF, label: int) -> None:
        super().__init__(document, axes, start)
        self._label, self._points = label, [start]

    def move(self, position: QPointF) -> None:
        rect = self.axes.rect
        x = min(max(position.x(), rect.left()), rect.right())
        self._points.append(QPointF(x, min(max(position.y(), rect.top()), rect.bottom())))

    def finish(self) -> None:
        points = np.array([(self.axes.time_s(p.x()), self.axes.value(p.y())) for p in self._points])
        region = lassoed(points, self.document.frame_count)
        if region is not None:
            commands.force(self.document, region, self._label)

    def draw(self, painter: QPainter, colours: Colours) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(pen(colours.ink, 1.5, Qt.PenStyle.DashLine))
        painter.setBrush(colour(colours.talker(self._label != TARGET), 0.45))
        painter.drawPolygon(QPolygonF(self._points))


class MoveEdge(Drag):
    cursor = Qt.CursorShape.SplitHCursor

    def __init__(
        self, document: Document, axes: Axes, start: QPointF, talker: int, word: Word
    ) -> None:
        super().__init__(document, axes, start)
        self._talker, self._old, self._new = talker, word, word
        self._at_start = 2 * axes.time_s(start.x()) < word.start_s + word.end_s

    def move(self, position: QPointF) -> None:
        """An edge stops short of the middle of the next word, which would otherwise be lost."""
        old, words = self._old, self.document.words(self._talker)
        middles_s = [(word.start_s + word.end_s) / 2 for word in words if word != old]
        time_s = GRID.seconds(GRID.frames(self.axes.time_s(position.x())))
        if self._at_start:
            limit_s = max((t + _SHORTEST_WORD_S for t in middles_s if t < old.start_s), default=0.0)
            self._new = replace(
                old, start_s=min(max(time_s, limit_s), old.end_s - _SHORTEST_WORD_S)
            )
        else:
            later_s = (t - _SHORTEST_WORD_S for t in middles_s if t > old.end_s)
            limit_s = min(later_s, default=self.document.duration_s)
            self._new = replace(
                old, end_s=max(min(time_s, limit_s), old.start_s + _SHORTEST_WORD_S)
            )

    def finish(self) -> None:
        if self._new != self._old:
            commands.retype(self.document, self._talker, self._old, self._new)

    def draw(self, painter: QPainter, colours: Colours) -> None:
        painter.setPen(pen(colours.ink, 2))
        painter.setBrush(colour(colours.talker(self._talker), 0.3))
        painter.drawRect(word_box(self.axes, self._talker, self._new.start_s, self._new.end_s))


def talker_at(axes: Axes, position: QPointF) -> int:
    return int(axes.value(position.y()) < 1)


def word_at(document: Document, axes: Axes, position: QPointF) -> Word | None:
    time_s = axes.time_s(position.x())
    words = document.words(talker_at(axes, position))
    return next((word for word in words if word.start_s <= time_s < word.end_s), None)


def word_edge_at(document: Document, axes: Axes, position: QPointF) -> Word | None:
    """The word whose edge is under the pointer; of two that meet, the one it is inside."""
    for nudge in (0, -_EDGE_PIXELS, _EDGE_PIXELS):
        word = word_at(document, axes, position + QPointF(nudge, 0))
        if word is not None and word.word != UNKNOWN:
            left, right = axes.x(word.start_s), axes.x(word.end_s)
            near = min(abs(position.x() - left), abs(position.x() - right)) <= _EDGE_PIXELS
            return word if near and right - left > 4 * _EDGE_PIXELS else None
    return None
