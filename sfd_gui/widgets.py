"""The small widgets that panels and dialogs share."""

import os
from collections.abc import Sequence
from math import ceil
from pathlib import Path
from time import monotonic
from typing import Any

from PyQt6.QtCore import QSignalBlocker, Qt, pyqtSignal
from PyQt6.QtGui import QWheelEvent
from PyQt6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSlider,
    QToolButton,
    QWidget,
)

from sfd_gui.dialogs.prompts import choose_files, choose_folder
from sfd_gui.theme import DARK, icon

_GESTURE_PAUSE_S = 1.0


def label(text: str = "", role: str = "", rich: bool = False) -> QLabel:
    """Text stays text unless it is `rich`, in which case the caller escapes the user's part."""
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.RichText if rich else Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(True)
    made.setProperty("role", role)
    return made


def sentence(phrase: str) -> str:
    return f"{phrase[:1].upper()}{phrase[1:].rstrip('.')}."


def heading(text: str) -> QLabel:
    made = label(text.upper(), "heading")
    font = made.font()
    font.setPointSizeF(font.pointSizeF() * 0.88)
    font.setBold(True)
    made.setFont(font)
    made.setContentsMargins(0, 9, 0, 1)
    return made


def scrolling(widget: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidget(widget)
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return area


class Slider(QSlider):
    """The wheel scrolls the panel around it, and never changes a setting by accident."""

    def __init__(self, steps: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setRange(0, steps)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        if event is not None:
            event.ignore()


class SpinBox(QDoubleSpinBox):
    """After Enter it gives the keys back to the window."""

    def __init__(self, low: float, high: float, step: float, unit: str = "") -> None:
        super().__init__()
        self.setDecimals(max(len(f"{x:g}".partition(".")[2]) for x in (low, step)))
        self.setRange(low, high)
        self.setSingleStep(step)
        self.setSuffix(f" {unit}" if unit else "")
        self.setKeyboardTracking(False)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.editingFinished.connect(self._release_keys)

    def _release_keys(self) -> None:
        if not (window := self.window()) or not window.isModal():
            self.clearFocus()

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        elif event is not None:
            event.ignore()


class Choice(QComboBox):
    """A list of values with titles. `chosen` comes only from the user."""

    chosen = pyqtSignal(object)

    def __init__(self, entries: Sequence[tuple[str, object]] = ()) -> None:
        super().__init__()
        self._entries: list[tuple[str, object]] = []
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(7)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMaxVisibleItems(20)
        self.offer(entries)
        self.activated.connect(lambda index: self.chosen.emit(self._entries[index][1]))

    @property
    def value(self) -> Any:
        return self._entries[self.currentIndex()][1]

    def offer(self, entries: Sequence[tuple[str, object]]) -> None:
        if list(entries) != self._entries:
            self._entries = list(entries)
            self.clear()
            self.addItems(title for title, _ in entries)
            if view := self.view():
                view.setMinimumWidth(view.sizeHintForColumn(0) + 40)

    def show_value(self, value: object) -> None:
        self.setCurrentIndex(next((i for i, e in enumerate(self._entries) if e[1] == value), -1))

    def explain(self, index: int, text: str, enabled: bool = True) -> None:
        self.setItemData(index, text, Qt.ItemDataRole.ToolTipRole)
        self.model().item(index).setEnabled(enabled)  # type: ignore[union-attr]

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        if event is not None:
            event.ignore()


class NumberControl(QWidget):
    """A name, a field with its unit, a slider and a reset.

    `changed` carries the value and a token that stays the same throughout one gesture.
    """

    changed = pyqtSignal(float, object)

    def __init__(
        self, title: str, default: float, low: float, high: float, step: float, unit: str = ""
    ) -> None:
        super().__init__()
        self._default, self._low, self._step = default, low, step
        self._gesture, self._moved_at = object(), 0.0
        # The steps of the slider pass through the default.
        self._origin = default - ceil(round((default - low) / step, 6)) * step
        self.field = SpinBox(low, high, step, unit)
        self.field.setDecimals(max(self.field.decimals(), len(f"{default:g}".partition(".")[2])))
        self.slider = Slider(ceil(round((high - self._origin) / step, 6)))
        self.reset = QToolButton()
        self.reset.setIcon(icon("reset", DARK.faint))
        self.reset.setAutoRaise(True)
        self.reset.setToolTip(f"Reset to {default:g} {unit}".strip())
        for widget in (self.field, self.slider):
            widget.setAccessibleName(title)
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(1)
        layout.addWidget(label(title), 0, 0)
        layout.addWidget(self.field, 0, 1, 1, 2)
        layout.addWidget(self.slider, 1, 0, 1, 2)
        layout.addWidget(self.reset, 1, 2)
        layout.setColumnStretch(0, 1)
        self.show_value(default)
        self.field.valueChanged.connect(self._change)
        self.slider.valueChanged.connect(lambda at: self.field.setValue(self._origin + at * step))
        self.slider.sliderPressed.connect(self._begin)
        self.reset.clicked.connect(self._reset)

    @property
    def value(self) -> float:
        return self.field.value()

    def show_value(self, value: float) -> None:
        with QSignalBlocker(self.field), QSignalBlocker(self.slider):
            if self.field.value() != value:
                self.field.setValue(value)
            self.slider.setValue(round((value - self._origin) / self._step))
        self.reset.setEnabled(self.field.value() != self._default)

    def _begin(self) -> None:
        self._gesture = object()

    def _reset(self) -> None:
        self._begin()
        self.field.setValue(self._default)

    def _change(self, value: float) -> None:
        if not self.slider.isSliderDown() and monotonic() - self._moved_at > _GESTURE_PAUSE_S:
            self._begin()
        self._moved_at = monotonic()
        self.show_value(value)
        self.changed.emit(value, self._gesture)


class PathField(QWidget):
    """A path to type, or to pick with a button. Without `filters` it is a folder's."""

    def __init__(self, title: str, filters: str = "", hint: str = "") -> None:
        super().__init__()
        self._title, self._filters = title, filters
        self.edit = QLineEdit()
        self.edit.setPlaceholderText(hint)
        self.edit.setAccessibleName(title)
        self.browse = QPushButton("Browse…")
        self.browse.setAutoDefault(False)
        self.browse.clicked.connect(self._browse)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.edit)
        layout.addWidget(self.browse)

    @property
    def path(self) -> Path | None:
        return Path(os.path.expanduser(text)) if (text := self.edit.text().strip()) else None  # noqa: PTH111

    def show_path(self, path: Path | None) -> None:
        self.edit.setText(str(path or ""))

    def _browse(self) -> None:
        if self._filters:
            start = self.path.parent if self.path else None
            choose_files(
                self, self._title, self._filters, lambda p: self.show_path(p[0]), start=start
            )
        else:
            choose_folder(self, self._title, self.show_path, self.path)
