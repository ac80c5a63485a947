"""The frame of a dialog whose work runs on a worker."""

from collections.abc import Callable
from typing import TypeVar

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QProgressBar,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from sfd_gui.jobs import Job, Worker, describe
from sfd_gui.widgets import label

T = TypeVar("T")


class FormDialog(QDialog):
    """It stays open until the work has succeeded, so that a mistake costs no typing."""

    def __init__(self, parent: QWidget, worker: Worker, title: str, about: str, verb: str) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self._worker = worker
        self._job: Job | None = None
        self.about = label(about, "note")
        self.form = QFormLayout()
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.problem = label(role="error")
        self.problem.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._progress = QProgressBar()
        self.go = QPushButton(verb)
        self.go.setDefault(True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, self)
        buttons.addButton(self.go, QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.submit)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.setSpacing(12)
        layout.addStrut(66 * self.fontMetrics().horizontalAdvance("n"))
        layout.addWidget(self.about)
        layout.addLayout(self.form)
        layout.addStretch()
        for widget in (self.problem, self._progress, buttons):
            layout.addWidget(widget)
        self.problem.hide()
        self._progress.hide()
        worker.changed.connect(self._show_progress)
        self.rejected.connect(self._cancel)

    def submit(self) -> None:
        raise NotImplementedError

    def refuse(self, text: str) -> None:
        self.problem.setText(text)
        self.problem.show()
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))

    def run(self, stage: str, work: Callable[[Job], T], done: Callable[[T], object]) -> None:
        def succeeded(value: T) -> None:
            self.accept()
            done(value)

        self.problem.hide()
        self._job = self._worker.submit(stage, work, succeeded, lambda e: self.refuse(describe(e)))
        self._show_progress()

    def _show_progress(self) -> None:
        job = self._job if self._job in self._worker.jobs else None
        self.go.setEnabled(job is None)
        self._progress.setVisible(job is not None)
        if job is not None:
            self._progress.setValue(round(100 * job.done))
            self._progress.setFormat(f"{job.stage}: %p%")

    def _cancel(self) -> None:
        if self._job is not None:
            self._worker.cancel(self._job)
