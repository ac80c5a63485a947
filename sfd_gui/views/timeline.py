"""The window's plots, and what the mouse does in them."""

from typing import NamedTuple

from PyQt6.QtCore import QEvent, QPointF, QRectF, Qt
from PyQt6.QtGui import QMouseEvent, QPainter, QWheelEvent
from PyQt6.QtWidgets import QToolTip

from sfd_engine.methods.result import BACKGROUND, TARGET, Word
from sfd_gui import commands
from sfd_gui.document import Document
from sfd_gui.playback import Player
from sfd_gui.theme import Theme
from sfd_gui.views import gestures
from sfd_gui.views.cells import CellLane
from sfd_gui.views.lane import Lane, Subject
from sfd_gui.views.layouts import CORRELOGRAM, MAIN, OVERVIEW, WAVEFORM, WORDS, window_lanes
from sfd_gui.views.overlay import draw_overlay
from sfd_gui.views.painting import CENTRE, pen
from sfd_gui.views.stage import Stage
from sfd_gui.views.word_editor import WordEditor, gap_word
from sfd_gui.views.words import word_box
from sfd_gui.workspace import Workspace

_LABELS = {Qt.MouseButton.LeftButton: TARGET, Qt.MouseButton.RightButton: BACKGROUND}
_CONTROL, _SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier
_DRAG_PIXELS = 5
_ZOOM_PER_NOTCH = 1.25


class _Press(NamedTuple):
    lane: Lane
    position: QPointF
    button: Qt.MouseButton
    modifiers: Qt.KeyboardModifier


class Timeline(Stage):
    """It reads the mouse itself: to pyqtgraph a slow click that moves by a pixel is a drag."""

    def __init__(self, workspace: Workspace, player: Player, theme: Theme) -> None:
        super().__init__()
        self._workspace, self._player, self._theme = workspace, player, theme
        self._press: _Press | None = None
        self._drag: gestures.Drag | None = None
        self.setMinimumSize(420, 300)
        self.setAcceptDrops(False)
        self.setAccessibleName("Waveform, words and spectrograms")
        for signal in (workspace.changed, workspace.display_changed, theme.changed):
            signal.connect(self._refresh)
        workspace.measured.connect(self._refresh)
        workspace.moved.connect(self._scroll)
        workspace.pointed.connect(self._follow_pointer)
        workspace.jobs.changed.connect(self._follow_jobs)
        player.advanced.connect(self._follow_cursor)
        self._refresh()

    def position(self, lane: Lane, time_s: float, value: float) -> QPointF:
        axes = self.axes(lane)
        return QPointF(axes.x(time_s), axes.y(value))

    def edit_word(self, talker: int, word: Word) -> None:
        document = self.subject.document
        document.reveal(word.start_s, word.end_s)
        box = word_box(self.axes(WORDS), talker, word.start_s, word.end_s)
        WordEditor(self, box.intersected(self.axes(WORDS).rect), document, talker, word)

    def cancel_drag(self) -> bool:
        dragging, self._press, self._drag = self._drag is not None, None, None
        self.viewport().unsetCursor()
        self.viewport().update()
        return dragging

    def _refresh(self) -> None:
        document = self._workspace.document
        if self.lanes and document is not self.subject.document:
            self.cancel_drag()
        if document is None:
            self.setBackground(self._theme.colours.window)
            self.present_nothing()
        else:
            subject = Subject(document, self._workspace.display, self._theme.colours)
            self.present(subject, [window_lanes(subject)])

    def _scroll(self) -> None:
        for editor in self.findChildren(WordEditor):
            editor.keep()
        self.scroll_lanes()
        self.viewport().update()

    def _follow_pointer(self) -> None:
        if CORRELOGRAM in self.lanes:
            self.redraw(CORRELOGRAM)
        self.viewport().update()

    def _follow_jobs(self) -> None:
        if not self.lanes:
            self.viewport().update()

    def _follow_cursor(self) -> None:
        document, cursor_s = self._workspace.document, self._player.position_s
        if document is not None and cursor_s is not None and self._drag is None:
            start_s, end_s = document.view_s
            if end_s < cursor_s < end_s + 0.5:  # turn the page, unless the user has left it
                document.pan(cursor_s - start_s)
        self.viewport().update()

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        if not self.lanes:
            busy = self._workspace.jobs.current is not None
            text = "Opening…" if busy else "Drop a recording here, or use File ▸ Open."
            painter.setPen(pen(self._theme.colours.muted))
            painter.drawText(QRectF(self.rect()), CENTRE, text)
        for lane in self.lanes:
            painter.save()
            draw_overlay(painter, self.subject, lane, self.axes(lane), self._player.position_s)
            painter.restore()
        if self._drag is not None:
            self._drag.draw(painter, self._theme.colours)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        lane = self.lane_at(event.position())
        if lane is not None and self._drag is None:
            self._press = _Press(lane, event.position(), event.button(), event.modifiers())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        position, document = event.position(), self._workspace.document
        on_words = self.lane_at(position) is WORDS and self._workspace.display.words
        if not on_words or document is None or document.result is None:
            self.mousePressEvent(event)
            return
        axes = self.axes(WORDS)
        talker, word = (
            gestures.talker_at(axes, position),
            gestures.word_at(document, axes, position),
        )
        self._press = None
        self.edit_word(talker, word or gap_word(document, talker, axes.time_s(position.x())))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        document, press = self._workspace.document, self._press
        if document is None:
            return
        if press is None or press.lane not in self.lanes:
            self._hover(document, event.position())
            return
        if self._drag is None:
            if (event.position() - press.position).manhattanLength() < _DRAG_PIXELS:
                return
            self._drag = self._begin_drag(document, press)
            self.viewport().setCursor(self._drag.cursor)
            document.point(None)
        self._drag.move(event.position())
        self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        document, press, drag = self._workspace.document, self._press, self._drag
        if document is None or press is None or event.button() != press.button:
            return
        self.cancel_drag()
        if drag is not None:
            drag.finish()
        elif (event.position() - press.position).manhattanLength() < _DRAG_PIXELS:
            self._click(document, press)

    def leaveEvent(self, event: QEvent | None) -> None:
        if self._workspace.document is not None:
            self._workspace.document.point(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        document = self._workspace.document
        if document is None or self._drag is not None:
            return
        across, along = event.angleDelta().x() / 120, event.angleDelta().y() / 120
        if event.modifiers() & _SHIFT or abs(across) > abs(along):
            document.pan(-(across or along) * (document.view_s[1] - document.view_s[0]) / 10)
        else:
            on_overview = self.lane_at(event.position()) is OVERVIEW
            around_s = None if on_overview else self.axes(MAIN).time_s(event.position().x())
            document.zoom(_ZOOM_PER_NOTCH**along, around_s)
        self._hover(document, event.position())

    def keyPressEvent(self, event: QEvent) -> None:
        event.ignore()

    def _hover(self, document: Document, position: QPointF) -> None:
        lane, cursor = self.lane_at(position), Qt.CursorShape.ArrowCursor
        if lane is None or not lane.on_time_axis:
            document.point(None)
        else:
            axes = self.axes(lane)
            channel = axes.value(position.y()) if isinstance(lane, CellLane) else None
            document.point((axes.time_s(position.x()), channel))
            if lane is WAVEFORM:
                cursor = Qt.CursorShape.IBeamCursor
            elif lane is WORDS and self._edge_at(document, position):
                cursor = Qt.CursorShape.SplitHCursor
        self.viewport().setCursor(cursor)
        self.setToolTip(self._word_tip(document, position) if lane is WORDS else "")

    def _word_tip(self, document: Document, position: QPointF) -> str:
        word = gestures.word_at(document, self.axes(WORDS), position)
        if word is None or not self._workspace.display.words:
            return "Double-click to type a word"
        origin = "Typed by you" if word.typed else f"Confidence {word.confidence:.0%}"
        return f"{origin}. Double-click to type over it; drag an edge to move it."

    def _edge_at(self, document: Document, position: QPointF) -> Word | None:
        if not self._workspace.display.words:
            return None
        return gestures.word_edge_at(document, self.axes(WORDS), position)

    def _begin_drag(self, document: Document, press: _Press) -> gestures.Drag:
        lane, start = press.lane, press.position
        axes = self.axes(lane)
        if lane is OVERVIEW:
            return gestures.Scrub(document, axes, start)
        if isinstance(lane, CellLane) and press.modifiers & _CONTROL and press.button in _LABELS:
            return gestures.Lasso(document, axes, start, _LABELS[press.button])
        if press.button == Qt.MouseButton.LeftButton:
            if lane is WAVEFORM:
                return gestures.Select(document, axes, start)
            if lane is WORDS and (word := self._edge_at(document, start)):
                talker = gestures.talker_at(axes, start)
                return gestures.MoveEdge(document, axes, start, talker, word)
        return gestures.Pan(document, self.axes(MAIN), start)

    def _click(self, document: Document, press: _Press) -> None:
        lane, position = press.lane, press.position
        if lane not in self.lanes:
            return
        axes = self.axes(lane)
        if lane is OVERVIEW:
            gestures.Scrub(document, axes, position).move(position)
        elif lane is WORDS and (word := gestures.word_at(document, axes, position)):
            document.select_word(gestures.talker_at(axes, position), word)
        elif not isinstance(lane, CellLane):
            document.select(None)
        elif press.button in _LABELS and document.outcome is not None:
            region = document.region_at(axes.time_s(position.x()), axes.value(position.y()))
            if region is None:
                self._explain_miss(document, position)
            elif press.modifiers & _SHIFT:
                document.set_focus(region)
                self._player.play_region(region)
            else:
                document.set_focus(None)
                commands.toggle(document, region, _LABELS[press.button])

    def _explain_miss(self, document: Document, position: QPointF) -> None:
        if document.outcome is not None and document.outcome.index.count:
            text = "No fragment here. Ctrl-drag forces any cells."
        else:
            text = "This method has no fragments. Select a range on the waveform and press T or B."
        QToolTip.showText(self.mapToGlobal(position.toPoint()), text, self)
