"""Starting and ending the application."""

import os
import signal
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from types import TracebackType

from platformdirs import user_data_path
from PyQt6.QtCore import QTimer
from PyQt6.QtGui import QIcon
from PyQt6.QtWidgets import QApplication, QMessageBox, QWidget

from sfd_engine.bundled import resource
from sfd_gui.dialogs.prompts import complain
from sfd_gui.jobs import describe
from sfd_gui.main_window import MainWindow

_WORKERS_GRACE_S = 1.5
_SWITCH_INTERVAL_S = 0.0005  # the window's thread waits no longer than this for a busy worker
_SIGNAL_POLL_MS = 250


def application() -> QApplication:
    running = QApplication.instance()
    app = running if isinstance(running, QApplication) else QApplication(["sfd"])
    app.setApplicationName("SFD")
    app.setStyle("Fusion")
    app.setWindowIcon(QIcon(str(resource("icons", "sfd.svg"))))
    sys.setswitchinterval(_SWITCH_INTERVAL_S)
    return app


def report_exceptions(window: QWidget) -> None:
    """Without a hook of its own, PyQt aborts on an exception in a slot."""

    def report(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        details = "".join(traceback.format_exception(kind, error, trace))
        print(details, file=sys.stderr)
        if window.isVisible() and not window.findChild(QMessageBox, "fault"):
            text = "Something went wrong inside SFD. Your work is still open, and you can save it."
            complain(window, text, describe(error), details).setObjectName("fault")

    sys.excepthook = report


def main(paths: Sequence[Path | str] = ()) -> int:
    """Open the window on some files, or else on the examples. Returns the exit status."""
    app = application()
    window = MainWindow(user_data_path("sfd", appauthor=False))
    report_exceptions(window)
    window.show()
    app.processEvents()
    window.start([Path(path) for path in paths])
    # Ctrl+C in the terminal is a request to close. Python sees it only while Python code runs.
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))
    heartbeat = QTimer(window)
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start(_SIGNAL_POLL_MS)
    status = app.exec()
    window.workspace.jobs.stop()
    if not window.workspace.jobs.wait(_WORKERS_GRACE_S):
        os._exit(status)  # a compiler or Whisper cannot be interrupted, and holds nothing of value
    return status
