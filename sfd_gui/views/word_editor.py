"""The field in which the user types over a word."""

from dataclasses import replace

from PyQt6.QtCore import QEvent, QRectF, Qt
from PyQt6.QtGui import QKeyEvent
from PyQt6.QtWidgets import QLineEdit, QWidget

from sfd_engine.methods.result import UNKNOWN, Word
from sfd_gui import commands
from sfd_gui.document import Document

_NEW_WORD_S = 0.3


def gap_word(document: Document, talker: int, time_s: float) -> Word:
    """An empty word at a time at which the talker has none."""
    words = document.words(talker)
    earliest_s = max((word.end_s for word in words if word.end_s <= time_s), default=0.0)
    latest_s = min((w.start_s for w in words if w.start_s > time_s), default=document.duration_s)
    start_s, end_s = time_s - _NEW_WORD_S / 2, time_s + _NEW_WORD_S / 2
    return Word("", round(max(start_s, earliest_s), 2), round(min(end_s, latest_s), 2), 1.0)


class WordEditor(QLineEdit):
    """Enter or a click elsewhere keeps the text, and Esc drops it."""

    def __init__(
        self, parent: QWidget, box: QRectF, document: Document, talker: int, word: Word
    ) -> None:
        super().__init__("" if word.word == UNKNOWN else word.word, parent)
        self._document, self._talker, self._word = document, talker, word
        self._open = True
        spare = max(0.0, 110 - box.width()) / 2
        self.setGeometry(box.adjusted(-spare, 0, spare, 0).toRect().intersected(parent.rect()))
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setPlaceholderText("no word")
        self.editingFinished.connect(self.keep)
        self.show()
        self.setFocus()
        self.selectAll()

    def keep(self) -> None:
        text, word = " ".join(self.text().split()), self._word
        if self._close() and text != word.word and self.isModified():
            old = word if word.word else None
            commands.retype(self._document, self._talker, old, replace(word, word=text))

    def event(self, event: QEvent | None) -> bool:
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            if event.type() == QEvent.Type.KeyPress:
                self._close()
            event.accept()
            return True
        if event is not None and event.type() == QEvent.Type.FocusOut and not self.isModified():
            self._close()
        return super().event(event)

    def _close(self) -> bool:
        was_open, self._open = self._open, False
        if was_open:
            self.hide()
            self.deleteLater()
        return was_open
