"""What the user's labels look like, so that colour is never the only cue."""

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QFont, QPainter, QPainterPath

from sfd_engine.basics import Array
from sfd_engine.features.grid import GRID
from sfd_engine.methods.result import BACKGROUND, FREE, TARGET
from sfd_gui.regions import Region, patches
from sfd_gui.theme import colour
from sfd_gui.views.lane import Subject
from sfd_gui.views.painting import (
    CENTRE,
    Axes,
    Columns,
    draw_image,
    hairline,
    outline,
    pen,
    rgb,
    segments,
    table_image,
)

_DOT_PIXELS = 7
_MOST_LETTERS = 40


def draw_forced(
    painter: QPainter, subject: Subject, axes: Axes, columns: Columns, forced: Array
) -> None:
    """A heavy outline around forced cells, and a letter on each patch of them."""
    used = Region.trimmed(0, forced != FREE)
    if used is None:
        return
    colours, forced = subject.colours, forced[used.frames]
    start = columns.start + used.frames.start * columns.stride
    columns = Columns(columns.frames[used.frames], start, columns.stride)
    painter.strokePath(outline(axes, columns, forced), pen(colours.ink, 2))
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    font = QFont(painter.font())
    font.setBold(True)
    font.setPixelSize(10)
    painter.setFont(font)
    painter.setBrush(QColor(colours.ink))
    painter.setPen(pen(colours.canvas))
    for label, letter in ((TARGET, "T"), (BACKGROUND, "B")):
        for column, channel in _middles(forced == label):
            x = axes.x(float(columns.centres_s[column]))
            y = min(max(axes.y(channel), axes.rect.top() + 8), axes.rect.bottom() - 8)
            painter.drawEllipse(QPointF(x, y), 8, 8)
            painter.drawText(QRectF(x - 8, y - 8, 16, 16), CENTRE, letter)
    painter.restore()


def _middles(cells: Array) -> list[tuple[int, int]]:
    """For each patch worth a letter, the cell of it that is nearest to its centre."""
    if not cells.any():
        return []
    numbered, _ = patches(cells)
    column, channel = np.nonzero(numbered)
    numbers = numbered[column, channel]
    sizes = np.bincount(numbers)
    middles = []
    for rank, number in enumerate(np.argsort(-sizes)[: min(_MOST_LETTERS, len(sizes) - 1)]):
        if rank and sizes[number] < 6:
            break
        x, y = column[numbers == number], channel[numbers == number]
        nearest = np.argmin((x - x.mean()) ** 2 + (y - y.mean()) ** 2)
        middles.append((int(x[nearest]), int(y[nearest])))
    return middles


def draw_followers(painter: QPainter, subject: Subject, axes: Axes, columns: Columns) -> None:
    """Dots on the fragments that changed their label because others were forced."""
    outcome = subject.document.outcome
    if outcome is None or not subject.document.has_forced:
        return
    cells = outcome.followers(columns.frames)
    if not cells.any():
        return
    edges_x = axes.xs(columns.edges_s(np.arange(len(cells) + 1)))
    # The lattice is tied to the recording's start, so that the dots move with a pan.
    across = np.arange(axes.x(0) % _DOT_PIXELS, axes.rect.right(), _DOT_PIXELS)
    down = np.arange(axes.y(GRID.channels - 0.5) + 3, axes.rect.bottom(), _DOT_PIXELS)
    column = np.searchsorted(edges_x, across).clip(1, len(cells)) - 1
    channel = np.array([round(axes.value(y)) for y in down], int).clip(0, GRID.channels - 1)
    at_x, at_y = np.nonzero(cells[np.ix_(column, channel)])
    x, y = across[at_x].round(), down[at_y].round()
    ink = hairline(colour(subject.colours.ink, 0.8), axes)
    ink.setWidthF(1)
    ink.setCapStyle(Qt.PenCapStyle.SquareCap)
    painter.strokePath(segments(x, y, x + 0.6, y), ink)
    if columns.stride == 1:
        edge = hairline(colour(subject.colours.ink, 0.6), axes)
        painter.strokePath(outline(axes, columns, cells), edge)


def draw_spotlight(painter: QPainter, subject: Subject, axes: Axes, region: Region) -> None:
    """Dim all but a region."""
    columns = subject.columns(axes)
    inside = (columns.frames >= region.frames.start) & (columns.frames < region.frames.stop)
    lit = np.zeros((len(columns.frames), GRID.channels), np.uint8)
    lit[inside] = region.cells[columns.frames[inside] - region.frames.start]
    table = np.array([[*rgb(subject.colours.canvas), 150], [0, 0, 0, 0]], np.uint8)
    box = axes.box(*columns.span_s, -0.5, GRID.channels - 0.5)
    draw_image(painter, axes, table_image(lit, table), box, smooth=False)


def region_outline(axes: Axes, subject: Subject, region: Region) -> QPainterPath:
    """The border of the visible part of a region."""
    columns = subject.columns(axes)
    inside = (columns.frames >= region.frames.start) & (columns.frames < region.frames.stop)
    if not inside.any():
        return QPainterPath()
    frames = columns.frames[inside]
    part = Columns(frames, columns.start + int(inside.argmax()) * columns.stride, columns.stride)
    return outline(axes, part, region.cells[frames - region.frames.start])
