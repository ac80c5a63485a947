"""The line under the toolbar: how to begin, what went wrong, or what to do next."""

from collections.abc import Mapping

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QAction, QResizeEvent
from PyQt6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QSizePolicy, QToolButton, QWidget

from sfd_engine.corpus.transcripts import DIGITS
from sfd_gui.document import Document
from sfd_gui.theme import Theme, icon
from sfd_gui.widgets import label
from sfd_gui.workspace import Notice, Workspace

_MUCH_UNKNOWN = 0.3  # of the time in which anybody speaks
_LISTED_WORDS = 12


class Banner(QWidget):
    def __init__(self, workspace: Workspace, theme: Theme, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._workspace, self._theme, self._actions = workspace, theme, actions
        self._notice = Notice("")
        self._icon, self.text = QLabel(), label()
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.button, self.dismiss = QPushButton(), QToolButton()
        self.dismiss.setAutoRaise(True)
        self.dismiss.setToolTip("Dismiss")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(10, 2, 6, 2)
        layout.addWidget(self._icon)
        layout.addWidget(self.text, 1)
        layout.addWidget(self.button)
        layout.addWidget(self.dismiss)
        self.button.clicked.connect(self._act)
        self.dismiss.clicked.connect(lambda: workspace.dismiss(self._notice))
        for signal in (workspace.changed, workspace.measured, workspace.noticed, theme.changed):
            signal.connect(self._refresh)
        self._shown: object = None
        self._refresh()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._fit()

    def _fit(self) -> None:
        """One line, unless the message needs more. A toolbar would guess at a narrow label."""
        needed = self.heightForWidth(max(self.width(), 600))
        self.setFixedHeight(max(needed, self.button.sizeHint().height() + 6))

    def _act(self) -> None:
        notice = self._notice
        self._workspace.dismiss(notice)
        if notice.action:
            notice.action()

    def _refresh(self) -> None:
        notices, colours = self._workspace.notices, self._theme.colours
        notice = self._notice = notices[0] if notices else self._standing(self._workspace.document)
        text = notice.text + f"  (1 of {len(notices)} messages)" * (len(notices) > 1)
        if self._shown == (text, notice.button, colours):
            return
        self._shown = (text, notice.button, colours)
        ink = {"warning": colours.warning, "error": colours.error}.get(notice.kind)
        ink = ink or (colours.text if notices else colours.muted)
        symbol = "hint" if notice.kind == "hint" else "warning"
        self._icon.setPixmap(icon(symbol, ink).pixmap(16, 16))
        self.text.setText(text)
        self.text.setStyleSheet(f"color: {ink}")
        self.button.setText(notice.button)
        self.button.setVisible(bool(notice.button))
        self.dismiss.setIcon(icon("close", colours.muted))
        self.dismiss.setVisible(bool(notices))
        self._fit()

    def _standing(self, document: Document | None) -> Notice:
        """What there is to say while there is no news."""
        if document is None or document.result is None:
            return Notice("SFD shows who said what when two people talk at once.")
        result, settings = document.result, document.settings
        if result.choice.no_match:
            return Notice(
                "No match: the profile fits nobody here, so the target is empty.", "warning"
            )
        unknown = document.measures.unknown_share if document.measures else 0.0
        if unknown > _MUCH_UNKNOWN and not settings.whisper:
            text = "Much of this speech is outside the model's vocabulary. Whisper knows any words."
            return Notice(
                text, "warning", "Transcribe with Whisper", self._actions["whisper"].trigger
            )
        if document.outcome and not document.outcome.index.count:
            how = "Drag over the waveform, then press T (target) or B (background) to force it."
        else:
            how = "Click a fragment to force it to the target, or right-click for the background."
        known = "Whisper knows any words" if settings.whisper else _known(result.vocabulary)
        return Notice(f"{how}  {known}.")


def _known(vocabulary: tuple[str, ...]) -> str:
    if set(vocabulary) == {*DIGITS, "oh"}:
        return "The model knows the digits: “zero” to “nine”, and “oh”"
    more = len(vocabulary) - _LISTED_WORDS
    return f"The model knows: {', '.join(vocabulary[:_LISTED_WORDS])}" + f" and {more} more" * (
        more > 0
    )
