"""Each talker's words as text. Of a long recording, those in view."""

from bisect import bisect_right
from html import escape

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QLabel, QVBoxLayout, QWidget

from sfd_engine.methods.result import Word
from sfd_gui.display import TALKER_TITLES
from sfd_gui.document import Document
from sfd_gui.jobs import delayed
from sfd_gui.theme import Theme
from sfd_gui.widgets import label, sentence
from sfd_gui.workspace import Workspace

_MOST_WORDS = 24
_AFTER_SCROLL_MS = 200
_DOUBTFUL = 0.9


class TranscriptPanel(QWidget):
    def __init__(self, workspace: Workspace, theme: Theme) -> None:
        super().__init__()
        self._workspace, self._theme = workspace, theme
        self.talkers: list[QLabel] = [label(rich=True), label(rich=True)]
        self.choice = label(rich=True)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(7)
        for text in self.talkers:
            text.setTextInteractionFlags(Qt.TextInteractionFlag.LinksAccessibleByMouse)
            text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            text.setToolTip(
                "Click a word to go to it. Grey words are doubtful, and red ones wrong."
            )
            text.linkActivated.connect(self._select)
            layout.addWidget(text)
        layout.addWidget(self.choice)
        for signal in (
            workspace.changed,
            workspace.measured,
            workspace.display_changed,
            theme.changed,
        ):
            signal.connect(self._refresh)
        workspace.moved.connect(delayed(self, _AFTER_SCROLL_MS, self._refresh).start)
        self._refresh()

    def _select(self, link: str) -> None:
        talker, index = map(int, link.split("/"))
        if document := self._workspace.document:
            word = document.words(talker)[index]
            document.reveal(word.start_s, word.end_s)
            document.select_word(talker, word)

    def _refresh(self) -> None:
        document = self._workspace.document
        for talker, text in enumerate(self.talkers):
            text.setText(self._talker(document, talker) if document else "")
        self.choice.setText(self._choice(document) if document else "")

    def _talker(self, document: Document, talker: int) -> str:
        colours, words = self._theme.colours, document.words(talker)
        lines = [f"<b style='color:{colours.talker(talker)}'>{TALKER_TITLES[talker]}</b>"]
        if document.words_look_outdated:
            lines[0] += self._aside(" (outdated)")
        if not self._workspace.display.words:
            return "<br>".join([*lines, self._aside("hidden")])
        if not words:
            lines.append(self._aside(self._why_empty(document, talker)))
        else:
            visible = bisect_right(words, document.view_s[0], key=lambda word: word.end_s)
            first = max(0, min(visible, len(words) - _MOST_WORDS))
            shown = range(first, min(len(words), first + _MOST_WORDS))
            links = [self._word(document, talker, index, words[index]) for index in shown]
            text = " ".join(["…"] * (first > 0) + links + ["…"] * (shown.stop < len(words)))
            lines.append(f"<span style='font-size:large'>{text}</span>")
        if phrase := document.changes.phrase(talker):
            lines.append(self._aside(f"Changed: {phrase}"))
        source = abs(talker - document.target_source)
        said = document.recording.references[source : source + 1]
        if said and document.measures and len(said[0]) <= _MOST_WORDS:
            lines.append(self._aside(f"Reference: {' '.join(said[0])}"))
        return "<br>".join(lines)

    def _why_empty(self, document: Document, talker: int) -> str:
        if not document.finished:
            return "…"
        if talker and document.outcome and not document.outcome.index.count:
            return "no words (this method hears only the target)"
        return "no words"

    def _word(self, document: Document, talker: int, index: int, word: Word) -> str:
        colours = self._theme.colours
        ink, style = colours.text, "text-decoration:none;"
        if word.confidence < _DOUBTFUL:
            ink = colours.muted
        if (talker, word) in document.wrong_words:
            ink, style = colours.error, "text-decoration:line-through;"
        if (talker, word) in document.changed_words:
            style += f"background-color:#38{colours.changed[1:]};"
            ink = ink if ink == colours.error else colours.text
        if word.typed:
            style += "font-style:italic;"
        if document.words_look_outdated:
            ink = colours.faint
        return f"<a href='{talker}/{index}' style='color:{ink};{style}'>{escape(word.word)}</a>"

    def _choice(self, document: Document) -> str:
        if document.result is None:
            return ""
        result, warning = document.result, self._theme.colours.warning
        lines = (
            [self._aside(f"Chosen as the target: {result.choice.how}.")]
            if result.choice.how
            else []
        )
        if result.choice.close_call and not result.choice.no_match:
            lines.append(f"<span style='color:{warning}'>A close call: X swaps the talkers.</span>")
        return "<br>".join([*lines, *(self._aside(sentence(note)) for note in result.notes)])

    def _aside(self, text: str) -> str:
        return f"<span style='color:{self._theme.colours.muted}'>{escape(text)}</span>"
