"""What follows the pointer and the clock. It is drawn over the lanes, which need no redrawing."""

from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QPainter

from sfd_gui.theme import colour
from sfd_gui.views.cells import CellLane
from sfd_gui.views.lane import Lane, NoteLane, Subject
from sfd_gui.views.layouts import MAIN, OVERVIEW, WORDS
from sfd_gui.views.marks import draw_spotlight, region_outline
from sfd_gui.views.painting import Axes, pen, stroke
from sfd_gui.views.words import word_box


def draw_overlay(
    painter: QPainter, subject: Subject, lane: Lane, axes: Axes, cursor_s: float | None
) -> None:
    document, colours = subject.document, subject.colours
    if isinstance(lane, NoteLane) or not (lane.on_time_axis or lane is OVERVIEW):
        return
    painter.setClipRect(axes.rect)
    if lane is OVERVIEW:
        box = axes.band(*document.view_s)
        painter.setPen(pen(colours.text, 1.5))
        painter.setBrush(colour(colours.ink, 0.15))
        painter.drawRect(box.adjusted(-1, 1, 1, -1))
    if document.selection_s:
        box = axes.band(*document.selection_s)
        if lane is MAIN and document.highlight:
            draw_spotlight(painter, subject, axes, document.highlight)
        elif isinstance(lane, CellLane):  # a wash would change the colours, so dim the rest
            for rest in (
                QRectF(axes.rect.topLeft(), box.bottomLeft()),
                QRectF(box.topRight(), axes.rect.bottomRight()),
            ):
                if rest.width() > 0:
                    painter.fillRect(rest, colour(colours.canvas, 0.3))
        elif lane is not WORDS:
            painter.fillRect(box.intersected(axes.rect), colour(colours.accent, 0.25))
        painter.setPen(pen(colours.accent))
        painter.drawLine(box.topLeft(), box.bottomLeft())
        painter.drawLine(box.topRight(), box.bottomRight())
    if lane is WORDS and document.word and subject.display.words:
        talker, word = document.word
        box = word_box(axes, talker, word.start_s, word.end_s)
        painter.fillRect(box, colour(colours.talker(talker), 0.25))
    if isinstance(lane, CellLane):
        if document.hovered:
            painter.strokePath(region_outline(axes, subject, document.hovered), pen(colours.ink))
        if document.focus:
            stroke(
                painter,
                region_outline(axes, subject, document.focus),
                colours.changed,
                2,
                colours.canvas,
            )
    for time_s, line in (
        (document.pointer[0] if document.pointer else None, pen(colour(colours.ink, 0.25))),
        (cursor_s, pen(colours.ink, 1.5)),
    ):
        if time_s is not None:
            box = axes.band(time_s, time_s)
            painter.setPen(line)
            painter.drawLine(box.topLeft(), box.bottomLeft())
