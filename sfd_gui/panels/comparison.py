"""Every method's words, errors, mask scores and time on the current recording."""

from PyQt6.QtGui import QBrush, QColor, QHideEvent, QShowEvent
from PyQt6.QtWidgets import QVBoxLayout, QWidget

from sfd_engine.methods.settings import METHODS
from sfd_gui import commands
from sfd_gui.comparing import Comparing
from sfd_gui.display import METHOD_TITLES
from sfd_gui.document import Document
from sfd_gui.panels.table import SCORE_COLUMNS, Cell, Table, TableRow, score_cells
from sfd_gui.theme import Theme
from sfd_gui.workspace import Workspace

HINT = "Click a method to see its mask below ▼, or double-click to make it the main one ▲."
_COLUMNS = {
    "Method": "▲ is in the main view, and ▼ is below it",
    "Target's words": "Decoded with your forced labels, but without your typed words",
    "Other's words": "Only some methods transcribe the second talker",
    **SCORE_COLUMNS,
    "Time": "Of one whole decoding, without loading models and without Whisper",
}


class ComparisonPanel(QWidget):
    def __init__(self, workspace: Workspace, comparing: Comparing, theme: Theme) -> None:
        super().__init__()
        self._workspace, self._comparing, self._theme = workspace, comparing, theme
        self.table = Table(_COLUMNS, wide=(1, 2))
        self.table.addTopLevelItems([TableRow(method) for method in METHODS])
        self.table.setSelectionMode(Table.SelectionMode.NoSelection)
        self.table.itemClicked.connect(self._show_below)
        self.table.itemDoubleClicked.connect(self._show_above)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 0, 10, 8)
        layout.addWidget(self.table)
        for signal in (
            workspace.changed,
            workspace.measured,
            workspace.display_changed,
            theme.changed,
        ):
            signal.connect(self._refresh)
        self._below_before = workspace.display

    def showEvent(self, event: QShowEvent | None) -> None:
        self._comparing.want("table", METHODS)
        self._refresh()
        self.setFixedHeight(self.table.viewportSizeHint().height() + 12)

    def hideEvent(self, event: QHideEvent | None) -> None:
        self._comparing.want("table", ())

    def _show_below(self, row: TableRow) -> None:
        self._below_before = self._workspace.display
        self._workspace.change_display(second_view="method", other_method=row.subject)

    def _show_above(self, row: TableRow) -> None:
        self._workspace.set_display(self._below_before)  # the first of the two clicks changed it
        if document := self._workspace.document:
            commands.choose_method(document, str(row.subject))

    def _refresh(self) -> None:
        document, colours = self._workspace.document, self._theme.colours
        if not self.isVisible():
            return
        self.table.setEnabled(document is not None)
        for row in self.table.rows if document else ():
            assert document is not None
            compared = document.compared.get(str(row.subject))
            row.fill(self._cells(document, str(row.subject)))
            fresh = compared is not None and compared.edits.decodes_like(document.edits)
            for column in range(1, len(_COLUMNS)):
                row.setForeground(column, QBrush(QColor(colours.text if fresh else colours.faint)))

    def _cells(self, document: Document, method: str) -> list[Cell]:
        display, compared = self._workspace.display, document.compared.get(method)
        above = method == document.settings.method
        below = display.second_view == "method" and method == display.other_method
        title: Cell = (f"{METHOD_TITLES[method]} {'▲' * above}{'▼' * below}".strip(), None)
        if compared is None or compared.result is None:
            text = compared.error if compared else "decoding…"
            return [title, (text, None), ("", None), *score_cells(None), ("–", 0)]
        talkers = (compared.result.target, compared.result.other)
        words: list[Cell] = [(t.transcript if display.words else "hidden", None) for t in talkers]
        elapsed_s = compared.elapsed_s
        time = f"{elapsed_s * 1000:.0f} ms" if elapsed_s < 10 else f"{elapsed_s:.0f} s"
        return [title, *words, *score_cells(compared.scores), (time, elapsed_s)]
