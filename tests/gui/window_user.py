"""A user of the window. Clicks and keys enter at the native window, as real ones do."""

import numpy as np
from PyQt6.QtCore import QPoint, QPointF, Qt
from PyQt6.QtGui import QKeySequence, QWheelEvent
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QCheckBox,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QScrollArea,
    QStyle,
    QStyleOptionSlider,
)

from sfd_engine.features.grid import GRID
from sfd_gui.views.layouts import MAIN, WAVEFORM, WORDS

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PLAIN = Qt.KeyboardModifier.NoModifier
CTRL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier
PATIENCE_MS = 120_000  # the first use of a method compiles it


def _native(widget, point=None):
    point = widget.rect().center() if point is None else point
    point = point.toPoint() if isinstance(point, QPointF) else point
    return widget.window().windowHandle(), widget.mapTo(widget.window(), point)


def _title(text):
    return text.replace("&", "").split("\t")[0]


class User:
    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.workspace = qtbot, window, window.workspace

    @property
    def document(self):
        return self.workspace.document

    @property
    def result(self):
        return self.document.result

    @property
    def forced(self):
        return self.document.edits.forced

    @property
    def banner(self):
        return self.window.banner.text.text()

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def settle(self):
        QApplication.processEvents()
        self.wait(lambda: self.workspace.jobs.idle)
        QApplication.processEvents()

    def activate(self, widget):
        if not widget.window().isActiveWindow():
            widget.window().activateWindow()
            self.wait(widget.window().isActiveWindow)

    def click(self, widget, point=None, button=LEFT, modifier=PLAIN, double=False):
        self.activate(widget)
        area = widget.parentWidget()
        while area is not None and not isinstance(area, QScrollArea):
            area = area.parentWidget()
        if area is not None:
            area.ensureWidgetVisible(widget)
        assert widget.isVisible()
        if isinstance(widget, QCheckBox):
            point = QPoint(8, widget.height() // 2)
        handle, at = _native(widget, point)
        (QTest.mouseDClick if double else QTest.mouseClick)(handle, button, modifier, at)

    def drag(self, widget, points, button=LEFT, modifier=PLAIN, release=True):
        self.activate(widget)
        handle, start = _native(widget, points[0])
        QTest.mouseMove(handle, start)
        QTest.mousePress(handle, button, modifier, start)
        for point in points[1:]:
            QTest.mouseMove(*_native(widget, point))
            QApplication.processEvents()
        if release:
            QTest.mouseRelease(handle, button, modifier, _native(widget, points[-1])[1])

    def keys(self, *sequences, settle=True):
        for sequence in sequences:
            target = QApplication.activeModalWidget() or self.window
            self.activate(target)
            QTest.keySequence(target.windowHandle(), QKeySequence(sequence))
            if settle:
                self.settle()

    def type(self, field, text):
        self.click(field)
        field.selectAll()
        if text.isascii():
            QTest.keyClicks(field, text)
        else:
            field.insert(text)

    def press(self, dialog, text):
        buttons = dialog.findChildren(QAbstractButton)
        self.click(next(b for b in buttons if _title(b.text()).startswith(text) and b.isVisible()))
        self.settle()

    def menu(self, *titles):
        menu = self.window.menuBar()
        for title in titles:
            action = next(a for a in menu.actions() if _title(a.text()).startswith(title))
            assert action.isEnabled()
            QTest.mouseClick(menu, LEFT, PLAIN, menu.actionGeometry(action).center())
            if menu := action.menu():
                self.wait(menu.isVisible)
        self.settle()

    def choose(self, combo, text):
        index = combo.findText(text, Qt.MatchFlag.MatchStartsWith)
        assert index >= 0
        self.click(combo)
        view = combo.view()
        self.wait(view.isVisible)
        view.setCurrentIndex(combo.model().index(index, 0))
        QTest.keyClick(view, Qt.Key.Key_Return)
        self.settle()

    def slide(self, control, value):
        """Drag the slider of a number control, pixel by pixel, until it shows a value."""
        slider, option = control.slider, QStyleOptionSlider()
        slider.initStyleOption(option)
        part = (QStyle.ComplexControl.CC_Slider, option, QStyle.SubControl.SC_SliderHandle)
        point = slider.style().subControlRect(*part, slider).center()
        direction = 1 if value > control.value else -1
        self.drag(slider, [point], release=False)
        while (value - control.value) * direction > 0:
            point += QPoint(direction, 0)
            assert -10 < point.x() < slider.width() + 10
            QTest.mouseMove(*_native(slider, point))
        QTest.mouseRelease(_native(slider)[0], LEFT, PLAIN, _native(slider, point)[1])
        self.settle()

    def dialog(self, kind):
        def shown():
            return [w for w in self.window.findChildren(kind) if w.isVisible()]

        self.wait(shown)
        return shown()[-1]

    def answer(self, text):
        box = self.dialog(QMessageBox)
        question = box.text()
        self.press(box, text)
        return question

    def pick_file(self, path):
        field = self.dialog(QFileDialog).findChild(QLineEdit, "fileNameEdit")
        field.setText(str(path))
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.settle()

    def open(self, path):
        self.keys("Ctrl+O")
        self.pick_file(path)

    def at(self, time_s, value, lane=MAIN):
        return self.window.timeline.position(lane, time_s, value)

    def click_at(self, point, button=LEFT, modifier=PLAIN, double=False, settle=True):
        self.click(self.window.timeline, point, button, modifier, double)
        if settle:
            self.settle()

    def drag_over(self, points, button=LEFT, modifier=PLAIN, release=True):
        self.drag(self.window.timeline, points, button, modifier, release)
        self.settle()

    def hover(self, point):
        for step in (point + QPointF(1, 0), point):  # Qt drops a move to where the pointer was
            QTest.mouseMove(*_native(self.window.timeline, step))
        QApplication.processEvents()

    def wheel(self, point, notches):
        viewport = self.window.timeline.viewport()
        event = QWheelEvent(
            *(point, viewport.mapToGlobal(point), QPoint(), QPoint(0, 120 * notches)),
            *(Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False),
        )
        QApplication.sendEvent(viewport, event)

    def select(self, start_s, end_s):
        self.drag_over([self.at(t, 0, WAVEFORM) for t in (start_s, (start_s + end_s) / 2, end_s)])

    def at_word(self, talker, word):
        return self.at((word.start_s + word.end_s) / 2, 1.5 - talker, WORDS)

    def fragment(self, label="target", within_s=None):
        """The cells of the loudest visible fragment with a label, and a point well inside it."""
        from scipy.ndimage import distance_transform_cdt

        fragments, ratemap = self.result.fragments, self.document.sound.scene.ratemap
        frames = self.document.frames(*(within_s or self.document.view_s))
        share = self.result.soft_mask if label == "target" else 1 - self.result.soft_mask
        weights = ratemap**3 * (share - 0.5) * (self.forced == 0)
        number = 1 + np.bincount(fragments[frames].ravel(), weights[frames].ravel())[1:].argmax()
        cells = fragments == number
        depth = distance_transform_cdt(np.pad(cells[frames], 1))[1:-1, 1:-1]
        frame, channel = np.unravel_index(depth.argmax(), depth.shape)
        return cells, self.at(GRID.seconds(frames.start + frame + 0.5), channel)

    def pixels(self, lane=MAIN):
        """What a lane looks like: rows × columns × RGB."""
        timeline = self.window.timeline
        image = timeline.grab(timeline.axes(lane).rect.toRect()).toImage()
        image.convertTo(image.Format.Format_RGBX8888)
        data = np.frombuffer(image.constBits().asstring(image.sizeInBytes()), np.uint8)
        return data.reshape(image.height(), image.width(), 4)[..., :3].astype(int)
