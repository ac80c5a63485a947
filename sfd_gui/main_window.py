"""Assembly only: the window, from its services, views and panels."""

from pathlib import Path

from PyQt6.QtCore import QByteArray, QSize, Qt
from PyQt6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PyQt6.QtWidgets import (
    QDockWidget,
    QHBoxLayout,
    QMainWindow,
    QMenuBar,
    QTabWidget,
    QToolBar,
    QWidget,
)

from sfd_gui import catalogue
from sfd_gui.actions import Actions
from sfd_gui.comparing import Comparing
from sfd_gui.decoding import Decoding
from sfd_gui.dialogs.batch import BatchDialog
from sfd_gui.menus import build_menus
from sfd_gui.opening import Opening
from sfd_gui.panels.banner import Banner
from sfd_gui.panels.comparison import HINT, ComparisonPanel
from sfd_gui.panels.layers import LayersPanel
from sfd_gui.panels.recordings import RecordingsPanel
from sfd_gui.panels.results import ResultsPanel
from sfd_gui.panels.settings import SettingsPanel
from sfd_gui.panels.status import StatusBar
from sfd_gui.panels.toolbar import Toolbar
from sfd_gui.playback import Player
from sfd_gui.probing import Probing
from sfd_gui.recovery import Recovery
from sfd_gui.saving import Saving
from sfd_gui.theme import Theme
from sfd_gui.views.timeline import Timeline
from sfd_gui.widgets import heading, label, scrolling
from sfd_gui.workspace import Workspace

_Area = Qt.DockWidgetArea
_FIRST_SIZE = QSize(1440, 860)


def _title_bar(title: str, hint: str = "") -> QWidget:
    bar = QWidget()
    layout = QHBoxLayout(bar)
    layout.setContentsMargins(10, 8, 10, 3)
    layout.setSpacing(16)
    for text in (heading(title), label(hint, "note")):
        text.setWordWrap(False)
        text.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(text)
    layout.addStretch()
    return bar


class MainWindow(QMainWindow):
    """`home` is the folder for preferences, profiles and safety copies."""

    def __init__(self, home: Path) -> None:
        super().__init__()
        self.workspace = workspace = Workspace(home, self)
        self.theme = Theme(workspace.preferences.value("theme", "system", str), self)
        self.decoding, self.comparing = Decoding(workspace), Comparing(workspace)
        Probing(workspace)
        self.player = Player(workspace)
        self.recovery = Recovery(workspace, home / "recovery")
        self.opening = Opening(self, workspace, self.show_batch)
        self.saving = Saving(self, workspace)
        self.batch: BatchDialog | None = None
        self._docks: dict[str, QDockWidget] = {}
        self._may_close = False
        self._dress()
        self.commands = Actions(catalogue.specs(self), self, workspace, self.theme)
        self._build()
        self.theme.changed.connect(self._dress)
        for signal in (
            *(workspace.edited, workspace.changed, workspace.pointed),
            *(workspace.listed, workspace.display_changed),
            *(self.player.changed, self.theme.changed, self._docks["comparison"].visibilityChanged),
        ):
            signal.connect(self._refresh)
        self.setAcceptDrops(True)
        self._restore_layout()
        self._refresh()

    def start(self, paths: list[Path]) -> None:
        """Begin the work, once the window is up."""
        self.recovery.restore()
        if paths:
            self.opening.open(paths)
        else:
            self.opening.open_examples()
        self.opening.load_profiles()
        self.player.look_for_device()

    def _build(self) -> None:
        workspace, theme, actions = self.workspace, self.theme, self.commands
        self.timeline = Timeline(workspace, self.player, theme)
        self.setCentralWidget(self.timeline)
        self.toolbar, self.banner = Toolbar(workspace, actions), Banner(workspace, theme, actions)
        self.addToolBar(self.toolbar)
        self.status = StatusBar(workspace, self.player, actions)
        self.setStatusBar(self.status)
        line = QToolBar("Messages")
        line.setObjectName("banner")
        line.setMovable(False)
        line.addWidget(self.banner)
        self.addToolBarBreak()
        self.addToolBar(line)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)

        self.recordings, self.layers = RecordingsPanel(workspace), LayersPanel(workspace)
        self.settings, self.results = (
            SettingsPanel(workspace),
            ResultsPanel(workspace, theme, actions),
        )
        self.comparison = ComparisonPanel(workspace, self.comparing, theme)
        self.tabs = QTabWidget()
        self.tabs.addTab(scrolling(self.layers), "Layers")
        self.tabs.addTab(scrolling(self.settings), "Settings")
        left, right, below = (
            _Area.LeftDockWidgetArea,
            _Area.RightDockWidgetArea,
            _Area.BottomDockWidgetArea,
        )
        self._dock("recordings", "Recordings", self.recordings, left, _title_bar("Recordings"))
        self._dock("controls", "Layers and settings", self.tabs, left, QWidget())
        self._dock("results", "Results", self.results, right, _title_bar("Transcript"))
        self._dock(
            "comparison", "All methods", self.comparison, below, _title_bar("All methods", HINT)
        )
        self.setCorner(Qt.Corner.BottomLeftCorner, _Area.LeftDockWidgetArea)
        panels = filter(None, (dock.toggleViewAction() for dock in self._docks.values()))
        bar = QMenuBar()
        build_menus(bar, actions, panels, workspace, self.opening)
        self.setMenuBar(bar)
        self.timeline.setFocus()

    def _dock(self, name: str, title: str, widget: QWidget, area: _Area, bar: QWidget) -> None:
        dock = self._docks[name] = QDockWidget(title, self)
        dock.setObjectName(name)
        dock.setWidget(widget)
        features = QDockWidget.DockWidgetFeature
        dock.setFeatures(features.DockWidgetClosable | features.DockWidgetMovable)
        dock.setTitleBarWidget(bar)
        self.addDockWidget(area, dock)

    def shows_dock(self, name: str) -> bool:
        return name in self._docks and not self._docks[name].isHidden()

    def toggle_dock(self, name: str) -> None:
        self._docks[name].setVisible(not self.shows_dock(name))

    def show_batch(self, source: Path | None = None) -> None:
        self.batch = self.batch or BatchDialog(self, self.workspace, self.theme)
        if source is not None:
            self.batch.show_source(source)
        self.batch.show()
        self.batch.activateWindow()

    def reset_layout(self) -> None:
        self.restoreState(self._first_layout)
        letter, line = self.fontMetrics().horizontalAdvance("n"), self.fontMetrics().height()
        docks = self._docks
        sides = [docks["controls"], docks["results"]]
        self.resizeDocks(sides, [30 * letter, 33 * letter], Qt.Orientation.Horizontal)
        left, upper = [docks["recordings"], docks["controls"]], 14 * line
        self.resizeDocks(
            left, [upper, max(upper, self.height() - upper - 130)], Qt.Orientation.Vertical
        )

    def _restore_layout(self) -> None:
        preferences, screen = self.workspace.preferences, self.screen()
        self._docks["comparison"].hide()
        self._first_layout = self.saveState()
        if (
            not self.restoreGeometry(preferences.value("geometry", QByteArray(), QByteArray))
            and screen
        ):
            self.resize(screen.availableSize().boundedTo(_FIRST_SIZE))
            if self.size() != _FIRST_SIZE:  # its frame would not fit on the screen
                self.setWindowState(Qt.WindowState.WindowMaximized)
        if not self.restoreState(preferences.value("layout", QByteArray(), QByteArray)):
            self.reset_layout()

    def _dress(self) -> None:
        self.workspace.preferences.setValue("theme", self.theme.mode)
        self.setStyleSheet(self.theme.style_sheet)

    def _refresh(self) -> None:
        self.commands.refresh()
        document = self.workspace.document
        self.setWindowTitle(f"{document.title}[*] – SFD" if document else "SFD[*]")
        self.setWindowModified(document is not None and document.unsaved)

    def dragEnterEvent(self, event: QDragEnterEvent | None) -> None:
        if event is not None and _dropped(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent | None) -> None:
        if event is not None:
            self.opening.open(_dropped(event))

    def closeEvent(self, event: QCloseEvent | None) -> None:
        assert event is not None
        if not self._may_close and any(document.unsaved for document in self.workspace.documents):
            event.ignore()
            self.saving.secure(self.workspace.documents, self.close_anyway)
            return
        self.workspace.preferences.setValue("geometry", self.saveGeometry())
        self.workspace.preferences.setValue("layout", self.saveState())
        self.workspace.preferences.sync()
        self.player.stop()
        self.workspace.jobs.stop()
        self.recovery.discard()

    def close_anyway(self) -> None:
        self._may_close = True
        self.close()


def _dropped(event: QDropEvent) -> list[Path]:
    data = event.mimeData()
    return [Path(url.toLocalFile()) for url in (data.urls() if data else ()) if url.isLocalFile()]
