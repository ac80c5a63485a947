"""Time the real window, and print one JSON line for each measure.

Without a display it draws offscreen, with the same painting code. `seconds` is wall-clock time.
`cpu_seconds` is that of all the window's threads, and tells more on a busy machine.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

METHODS = ("learned", "tracked", "fragment", "speaker-weighted", "plain")
Timings = list[tuple[float, float]]


def report(measure: str, timings: Timings, **about: Any) -> None:
    """Of several timings, the 95th percentile."""
    import numpy as np

    wall_s, cpu_s = np.percentile(timings, 95, axis=0).round(4).tolist()
    line = {"interface": "window", "measure": measure, **about, "seconds": wall_s}
    line |= {"cpu_seconds": cpu_s}
    if len(timings) > 1:
        line |= {"median_seconds": round(float(np.median(timings, axis=0)[0]), 4)}
    print(json.dumps(line | {"runs": len(timings)}), flush=True)


@contextmanager
def timed(timings: Timings) -> Iterator[None]:
    wall_s, cpu_s = time.perf_counter(), time.process_time()
    yield
    timings.append((time.perf_counter() - wall_s, time.process_time() - cpu_s))


def start_and_tell(home: Path) -> None:
    """In a new process: start as `sfd` does, and say when the window is up and when decoded."""
    from sfd_engine.cli import main
    from sfd_gui import app

    def watch(window: Any) -> None:
        def decoded() -> None:
            if window.workspace.document and window.workspace.document.finished:
                window.repaint()
                print(time.process_time(), flush=True)
                window.workspace.changed.disconnect(decoded)
                window.close()

        print(time.process_time(), flush=True)
        window.workspace.changed.connect(decoded)
        begin(window, [])

    begin = app.MainWindow.start
    app.MainWindow.start = lambda window, paths: watch(window)  # type: ignore[method-assign,assignment]
    app.user_data_path = lambda *_, **__: home  # type: ignore[attr-defined]
    main(["gui"])


def time_start(folder: Path, compiled: bool) -> None:
    environment = os.environ | ({} if compiled else {"NUMBA_CACHE_DIR": str(folder / "numba")})
    command = [sys.executable, __file__, "--child", str(folder / "home")]
    runs: list[Timings] = []
    for _ in range(3 if compiled else 1):
        started_s = time.perf_counter()
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as child:
            assert child.stdout is not None
            runs.append([(time.perf_counter() - started_s, float(cpu)) for cpu in child.stdout])
    up, decoded = min(runs, key=lambda run: run[1])
    report("window up", [up], compiled=compiled)
    report("example decoded", [decoded], compiled=compiled)


def recording_of(length_s: float) -> Any:
    """The first example, over and over, with its sources so that the lower view is drawn too."""
    import numpy as np

    from sfd_engine.examples import examples

    example = examples()[0].load()
    length = round(length_s * example.rate_hz)
    sources = tuple(np.resize(source, length) for source in example.sources)
    return replace(example, samples=sum(sources), sources=sources, references=(), path=None)


class Bench:
    """One window on one recording, driven by mouse and key events."""

    def __init__(self, folder: Path, method: str, length_s: float) -> None:
        import numpy as np

        from sfd_engine.methods.settings import Settings
        from sfd_gui.app import application
        from sfd_gui.document import Document
        from sfd_gui.main_window import MainWindow
        from sfd_gui.state import Edits

        self.app, self.folder = application(), folder
        self.random = np.random.default_rng(0)
        self.window = MainWindow(folder / "home")
        self.window.showNormal()
        self.window.resize(1440, 860)
        self.window.activateWindow()
        recording, settings = recording_of(length_s), Settings(method, "female")
        self.opening: Timings = []
        with timed(self.opening):
            self.document = Document(Edits.fresh(recording, settings))
            self.window.workspace.add(self.document)
            self.wait(lambda: self.document.finished)
        self.settle()

    def wait(self, condition: Callable[[], object]) -> None:
        """Until the condition holds and all that follows from it is painted."""
        from PyQt6.QtCore import QEventLoop

        while not condition():
            if errors := [n.text for n in self.window.workspace.notices if n.kind == "error"]:
                raise SystemExit(errors[0])
            self.app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        self.app.processEvents()
        self.app.processEvents()

    def settle(self) -> None:
        self.wait(lambda: self.window.workspace.jobs.idle)

    def clicks(self, count: int) -> Timings:
        """Each contradicts a label. Without fragments, a selected range is forced by its key."""
        from PyQt6.QtCore import Qt
        from PyQt6.QtTest import QTest

        from sfd_engine.features.grid import GRID
        from sfd_gui.views.layouts import MAIN

        document, timeline, timings = self.document, self.window.timeline, Timings()
        assert document.result is not None
        weights = document.sound.scene.ratemap.astype(float) ** 3
        if clickable := document.result.fragments.any():
            weights *= document.result.fragments > 0
        for cell in self.random.choice(weights.size, count, p=weights.ravel() / weights.sum()):
            frame, channel = divmod(int(cell), GRID.channels)
            time_s = GRID.seconds(frame + 0.5)
            document.reveal(time_s - 0.2, time_s + 0.2)
            if not clickable:
                document.select((time_s - 0.15, time_s + 0.15))
            self.settle()
            buttons, own = Qt.MouseButton, document.result.soft_mask[frame, channel] > 0.5
            point = timeline.position(MAIN, time_s, channel).toPoint()
            with timed(timings):
                if clickable:
                    button = buttons.RightButton if own else buttons.LeftButton
                    QTest.mouseClick(timeline.viewport(), button, pos=point)
                else:
                    self.window.commands["force_background" if own else "force_target"].trigger()
                self.wait(lambda: document.finished)
            if document.has_forced:
                document.undo_stack.undo()
            else:  # the pixel was on the border of a fragment
                timings.pop()
            self.settle()
        return timings

    def redraws(self, zooming: bool) -> Timings:
        """Panning at the first zoom, or zooming from the whole recording in to a word."""
        document, timings = self.document, Timings()
        length_s = min(5.0, document.duration_s / 2)
        for step in range(60):
            if zooming:
                length_s = document.duration_s * (0.3 / document.duration_s) ** ((step + 1) / 60)
            start_s = (document.duration_s - length_s) / 2 + (
                0 if zooming else step - 30
            ) * length_s / 100
            with timed(timings):
                document.show_range(start_s, start_s + length_s)
                self.wait(lambda: True)
        return timings

    def export(self, keys: tuple[str, ...]) -> Timings:
        from sfd_gui.dialogs.export import ExportDialog

        dialog = ExportDialog(self.window, self.window.workspace, self.window.timeline.subject)
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        dialog.folder.show_path(folder)
        for key, box in dialog.boxes.items():
            box.setChecked(key in keys)
        timings = Timings()
        with timed(timings):
            dialog.go.click()
            self.settle()
        if not any(folder.iterdir()):
            raise SystemExit(dialog.problem.text())
        return timings

    def close(self) -> None:
        self.window.workspace.remove(self.document)
        self.window.close_anyway()
        self.window.workspace.jobs.wait(60)
        self.window.deleteLater()


def time_window(folder: Path, method: str, length_s: float, clicks: int) -> None:
    from sfd_engine.export.formats import DEFAULT_FORMATS

    about = {"method": method, "audio_seconds": length_s}
    bench = Bench(folder, method, length_s)
    report("open and decode", bench.opening, **about)
    report("click to transcript", bench.clicks(clicks), **about)
    report("pan", bench.redraws(zooming=False), **about)
    report("zoom", bench.redraws(zooming=True), **about)
    report("export", bench.export(DEFAULT_FORMATS), **about)
    report("figure", bench.export((".pdf",)), **about)
    bench.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="*", choices=METHODS, default=METHODS)
    parser.add_argument("--seconds", nargs="+", type=float, default=(3, 60, 600))
    parser.add_argument("--clicks", type=int, default=40)
    parser.add_argument("--no-start", action="store_true", help="do not time the start")
    parser.add_argument("--child", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")
    if options.child:
        start_and_tell(options.child)
    with tempfile.TemporaryDirectory() as name:
        for compiled in () if options.no_start else (True, False):
            time_start(Path(name), compiled)
        for method in options.methods:
            warm = Bench(Path(name), method, 1.0)  # loading a method belongs to the start
            warm.clicks(1)
            warm.close()
            for length_s in options.seconds:
                time_window(Path(name), method, length_s, options.clicks)


if __name__ == "__main__":
    main()
