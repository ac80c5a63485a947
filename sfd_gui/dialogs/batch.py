"""Running a folder or a mixture list, as `sfd evaluate` does."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QBrush, QColor, QFontDatabase
from PyQt6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QProgressBar,
    QPushButton,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from sfd_engine.methods.settings import CUES, METHODS, Settings
from sfd_engine.storage import write_text
from sfd_gui.dialogs.prompts import choose_files, choose_folder, choose_output, file_filter
from sfd_gui.display import CUE_TITLES, METHOD_TITLES
from sfd_gui.document import Document
from sfd_gui.jobs import Job, describe
from sfd_gui.panels.table import SCORE_COLUMNS, Table, TableRow, score_cells
from sfd_gui.sessions import require_local_whisper
from sfd_gui.state import Edits
from sfd_gui.theme import Theme
from sfd_gui.widgets import Choice, label
from sfd_gui.workspace import Notice, Workspace

if TYPE_CHECKING:
    from sfd_engine.evaluation.report import Row

_COLUMNS = {
    "Recording": "Double-click a row to open it",
    "Target's words": "Or why the file could not be decoded",
    "Reference": "From the corpus, or from a .txt beside the file with a line for each talker",
    **SCORE_COLUMNS,
}
_MASK_COLUMNS = range(4, len(_COLUMNS))


class BatchDialog(QDialog):
    """It keeps its results when it is closed, and closing it stops a run."""

    def __init__(self, parent: QWidget, workspace: Workspace, theme: Theme) -> None:
        super().__init__(parent)
        self.setWindowTitle("Run a test set")
        self.resize(960, 620)
        self._workspace, self._theme, self._worker = workspace, theme, workspace.jobs.batch
        self._settings = Settings()
        self._rows: list[Row] = []
        self.source = QLineEdit()
        self.source.setPlaceholderText("A folder of recordings, or a mixture list (.tsv)")
        self.method = Choice([(METHOD_TITLES[method], method) for method in METHODS])
        self.method.setMinimumContentsLength(13)
        self.method.show_value(workspace.fresh_settings().method)
        self.target = Choice()
        self.target.setMinimumContentsLength(10)
        self.target.setToolTip("The target in each file of a folder. A list names its own.")
        self._offer_targets()
        workspace.listed.connect(self._offer_targets)
        self.source.textChanged.connect(
            lambda text: self.target.setEnabled(not text.endswith(".tsv"))
        )
        self.start, self.cancel = QPushButton("Run"), QPushButton("Cancel")
        self.save, folder, listed = map(QPushButton, ("Save table…", "Folder…", "List…"))
        self.progress = QProgressBar()
        self.progress.setMinimumWidth(180)
        self.status = label(
            "The recogniser and the papers' settings are the main window's.", "note"
        )
        self.table = Table(_COLUMNS, wide=(1, 2))
        self.table.setSortingEnabled(True)
        self.table.sortByColumn(0, Qt.SortOrder.AscendingOrder)
        self.summary = QPlainTextEdit()
        self.summary.setReadOnly(True)
        self.summary.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.summary.setPlaceholderText("The figures of “sfd evaluate” appear here.")
        self._lay_out([self.source, folder, listed, self.method, self.target, self.start])

        lists = file_filter("Mixture lists", [".tsv"])
        folder.clicked.connect(
            lambda: choose_folder(self, "Folder of recordings", self.show_source)
        )
        listed.clicked.connect(
            lambda: choose_files(self, "Mixture list", lists, lambda p: self.show_source(p[0]))
        )
        self.start.clicked.connect(self._run)
        self.source.returnPressed.connect(self._run)
        self.cancel.clicked.connect(self._stop)
        self.rejected.connect(self._stop)
        self.save.clicked.connect(self._choose_table)
        self.table.itemActivated.connect(self._open)
        self._worker.changed.connect(self._show_progress)
        self._show_progress()

    def _lay_out(self, first_row: list[QWidget]) -> None:
        top, bottom = QHBoxLayout(), QHBoxLayout()
        for widget in first_row:
            top.addWidget(widget)
        bottom.addWidget(self.status, 1)
        for widget in (self.progress, self.cancel, self.save):
            bottom.addWidget(widget)
        splitter = QSplitter(Qt.Orientation.Vertical)
        splitter.addWidget(self.table)
        splitter.addWidget(self.summary)
        splitter.setSizes([300, 230])
        layout = QVBoxLayout(self)
        layout.addLayout(top)
        layout.addWidget(splitter, 1)
        layout.addLayout(bottom)
        for button in self.findChildren(QPushButton):
            button.setAutoDefault(False)

    def _offer_targets(self) -> None:
        chosen = self.target.value if self.target.count() else CUES[0]
        profiles = [(profile.name, profile) for profile in self._workspace.profiles]
        self.target.offer([*((CUE_TITLES[cue], cue) for cue in CUES), *profiles])
        self.target.show_value(chosen)

    def show_source(self, path: Path) -> None:
        self.source.setText(str(path))

    def _run(self) -> None:
        if self._worker.jobs or not self.source.text().strip():
            self.source.setFocus()
            return
        source, settings = (
            Path(self.source.text().strip()).expanduser(),
            self._workspace.fresh_settings(),
        )
        target = self.target.value if source.is_dir() else CUES[0]
        settings = replace(settings, method=self.method.value, target=target)
        for column in _MASK_COLUMNS:  # only a list has the clean sources
            self.table.setColumnHidden(column, source.is_dir())
        self._settings, self._rows = settings, []
        self.table.clear()
        self.summary.clear()
        self.status.setText("Running…")

        def work(job: Job) -> str:
            from sfd_engine.evaluation.evaluate import evaluate

            require_local_whisper(settings)
            on_row = partial(job.post, self._add)
            return str(evaluate(source, settings, progress=job.progress, on_row=on_row))

        self._worker.submit("Starting", work, partial(self._finish, "Done"), self._failed)

    def _add(self, row: "Row") -> None:
        self._rows.append(row)
        item = TableRow(row)
        words = row.error or (row.transcripts[0] if row.transcripts else "")
        reference = "".join(row.references[row.scores.source : row.scores.source + 1])
        item.fill([(row.name, None), (words, None), (reference, None), *score_cells(row.scores)])
        for column in range(2) if row.error else ():
            item.setForeground(column, QBrush(QColor(self._theme.colours.error)))
        self.table.addTopLevelItem(item)

    def _stop(self) -> None:
        if self._worker.jobs:
            self._worker.cancel()
            text = ""
            if self._rows:
                from sfd_engine.evaluation.report import Report

                text = str(Report(self._settings, tuple(self._rows)))
            self._finish("Cancelled, and the figures cover only these rows", text)

    def _finish(self, how: str, report: str) -> None:
        failed = sum(bool(row.error) for row in self._rows)
        counts = f"{len(self._rows) - failed} decoded" + f", {failed} failed" * bool(failed)
        self.status.setText(
            f"{how}: {counts}. Click a heading to sort, and double-click a row to open it."
        )
        self.summary.setPlainText(report)

    def _failed(self, error: Exception) -> None:
        self.status.setText("The run failed.")
        self.summary.setPlainText(describe(error))

    def _show_progress(self) -> None:
        job = self._worker.jobs[0] if self._worker.jobs else None
        self.start.setEnabled(job is None)
        self.save.setEnabled(job is None and bool(self._rows))
        self.cancel.setVisible(job is not None)
        self.progress.setVisible(job is not None)
        if job is not None:
            self.progress.setValue(round(100 * job.done))
            self.progress.setFormat(job.stage)

    def _open(self, item: TableRow) -> None:
        row, settings, workspace = cast("Row", item.subject), self._settings, self._workspace

        def done(edits: Edits) -> None:
            workspace.add(Document(edits))
            self.hide()  # it would cover the recording; a run goes on
            text = f"{row.name} is from the test set. Ctrl+B shows its results again."
            workspace.notify(Notice(text, "hint", "Back to the results", self.show))

        workspace.jobs.reading.submit(
            "Opening",
            lambda job: Edits.fresh(*row.item.load(settings)),
            done,
            lambda error: self.status.setText(describe(error)),
        )

    def _choose_table(self) -> None:
        proposal = self._workspace.output_folder("exports") / "results.csv"
        choose_output(self, "Save table", proposal, {".csv": "CSV"}, self._save_table)

    def _save_table(self, path: Path) -> None:
        from sfd_engine.evaluation.printing import rows_csv

        text = rows_csv([cast("Row", item.subject) for item in self.table.rows])
        self._workspace.jobs.writing.submit(
            "Saving",
            lambda job: write_text(path, text),
            lambda _: self.status.setText(f"Saved {path}"),
            lambda error: self.status.setText(describe(error)),
        )
