"""Regenerate the pictures in docs/images from the real window: python docs/make_screenshots.py"""

import os
import shutil
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ.setdefault("QT_SCALE_FACTOR", "1.5")
os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")

from PyQt6.QtWidgets import QWidget

from sfd_engine.corrections import doubtful_fragments
from sfd_engine.examples import examples
from sfd_engine.methods.result import BACKGROUND, TARGET
from sfd_gui import commands
from sfd_gui.app import application
from sfd_gui.dialogs.export import ExportDialog
from sfd_gui.dialogs.figure_two import FigureTwoDialog
from sfd_gui.dialogs.mix import MixDialog
from sfd_gui.document import Document
from sfd_gui.main_window import MainWindow

IMAGES = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent / "images"


class Studio:
    def __init__(self, home: Path) -> None:
        self.app = application()
        self.window = MainWindow(home)
        self.workspace = self.window.workspace
        self.window.theme.choose("dark")
        self.window.showNormal()
        self.window.resize(1360, 780)
        self.window.reset_layout()
        self.window.opening.open_examples()
        self.settle()

    def settle(self, at_least_s: float = 0.0) -> None:
        due = time.monotonic() + at_least_s
        while not self.workspace.jobs.idle or time.monotonic() < due:
            self.app.processEvents()
            time.sleep(0.005)
        self.app.processEvents()

    def do(self, *actions: str) -> None:
        for name in actions:
            self.window.commands[name].trigger()
            self.settle()

    def shoot(self, name: str, widget: QWidget | None = None) -> None:
        self.settle(1.0)
        (widget or self.window).grab().save(str(IMAGES / f"{name}.png"), quality=0)
        if widget is not None:
            widget.close()

    def errors(self, document: Document) -> int:
        self.settle()
        return document.measures.scores.both.errors

    def repair(self) -> None:
        """Find a click that mends a word, on ever harder mixtures; else force any fragment."""
        for tir_db in (0, -4, 4, -8, 8, -12, 12):
            for document in self.workspace.documents[:4]:
                self.workspace.switch(document)
                self.window.recordings.ratio.field.setValue(tir_db)
                if self.errors(document) and self.mend(document):
                    return
                document.undo_stack.setIndex(0)
        self.do("doubt", "force_target")

    def mend(self, document: Document) -> bool:
        before = self.errors(document)
        a_priori = document.sound.scene.a_priori_mask(document.target_source)
        for number in doubtful_fragments(document.result)[:20]:
            region = document.outcome.index.part(number, document.edits.forced)
            label = TARGET if region.values(a_priori).mean() > 0.5 else BACKGROUND
            commands.force(document, region, label)
            if self.errors(document) < before and 0 < len(document.changed_words) < 4:
                document.set_focus(None)
                return True
            document.undo_stack.undo()
            self.settle()
        return False


def main(folder: Path) -> None:
    studio = Studio(folder / "home")
    window, workspace = studio.window, studio.workspace
    first = workspace.document
    middle = first.words(0)[len(first.words(0)) // 2]
    first.point(((middle.start_s + middle.end_s) / 2, 24))
    studio.shoot("window")
    first.point(None)

    studio.repair()
    studio.shoot("repair")
    workspace.document.undo_stack.setIndex(0)
    workspace.switch(first)

    window.theme.choose("light")
    studio.do("figure_2")
    studio.shoot("figure-2", window.findChild(FigureTwoDialog))

    studio.do("mix")
    mixing = window.findChild(MixDialog)
    for field, name in zip(mixing.files, ("corpus/one.sph", "recordings/two.wav"), strict=True):
        field.show_path(Path(name))
    mixing.words[0].setText("419")
    studio.shoot("mix", mixing)

    studio.do("export")
    exporting = window.findChild(ExportDialog)
    exporting.folder.show_path(Path("Müller 实验"))
    exporting.boxes[".pdf"].setChecked(True)
    studio.shoot("export", exporting)

    window.resize(1360, 910)
    window.tabs.setCurrentIndex(1)
    commands.set_settings(first, "", replace(first.settings, method="speaker-weighted"))
    studio.do("compare")
    studio.shoot("compare")
    first.undo_stack.setIndex(0)

    os.chdir(folder)
    Path("mixtures").mkdir()
    for example in examples()[:4]:
        shutil.copy(example.path, "mixtures")
        shutil.copy(example.transcript_path, "mixtures")
    Path("mixtures/broken.wav").touch()
    window.show_batch(Path("mixtures"))
    window.batch.resize(960, 520)
    window.batch.start.click()
    studio.shoot("batch", window.batch)
    window.close_anyway()
    os.chdir(IMAGES)


if __name__ == "__main__":
    IMAGES = IMAGES.absolute()
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
