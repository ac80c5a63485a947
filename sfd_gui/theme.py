"""Colours, icons and the light and dark looks."""

from dataclasses import dataclass, replace
from functools import cache

from PyQt6.QtCore import QObject, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PyQt6.QtSvg import QSvgRenderer
from PyQt6.QtWidgets import QApplication

from sfd_engine.bundled import resource

MODES = ("system", "light", "dark")


@dataclass(frozen=True)
class Colours:
    """Silence fades into `canvas`, and the loudest cells lean towards `ink`."""

    window: str
    panel: str
    field: str
    canvas: str
    border: str
    ink: str
    text: str
    muted: str
    faint: str
    outline: float  # the most that a black hairline may darken
    accent: str
    target: str
    other: str
    nobody: str
    hit: str
    miss: str
    false_alarm: str
    left_out: str
    pitches: tuple[str, str]
    changed: str
    warning: str
    error: str

    def talker(self, index: int) -> str:
        return self.other if index else self.target


DARK = Colours(
    window="#17191e",
    panel="#1f2229",
    field="#2b2f38",
    canvas="#0b0c0f",
    border="#383d48",
    ink="#ffffff",
    text="#e4e6eb",
    muted="#9aa1af",
    faint="#666d7a",
    outline=1.0,
    accent="#6f7fe8",
    target="#ffa026",
    other="#469fff",
    nobody="#b4b7bd",
    hit="#e6e6e6",
    miss="#35f0ad",
    false_alarm="#ff4499",
    left_out="#4b4f5c",
    pitches=("#c58bff", "#b5e853"),
    changed="#ffe45c",
    warning="#f2c14e",
    error="#ff6b6b",
)
LIGHT = Colours(
    window="#fbfbfc",
    panel="#eff0f3",
    field="#ffffff",
    canvas="#ffffff",
    border="#c9cdd5",
    ink="#000000",
    text="#1c1f26",
    muted="#5b6270",
    faint="#9a9fab",
    outline=0.4,
    accent="#4d5bd0",
    target="#d96a00",
    other="#1268c9",
    nobody="#55585f",
    hit="#33353b",
    miss="#009e6b",
    false_alarm="#e0157a",
    left_out="#c3c7d1",
    pitches=("#8435d6", "#4f8f00"),
    changed="#e6b400",
    warning="#8a6100",
    error="#c62828",
)
PAPER = replace(LIGHT, window="#ffffff", border="#555555", text="#000000", muted="#222222")

_STYLE = """
QToolBar {{ background: {panel}; border: none; border-bottom: 1px solid {border};
    spacing: 2px; padding: 3px 6px; }}
QToolBar::separator {{ background: {border}; width: 1px; margin: 5px 6px; }}
QToolBar#banner {{ background: {window}; padding: 0; }}
QStatusBar {{ border-top: 1px solid {border}; }}
QStatusBar::item {{ border: none; }}
QMainWindow::separator {{ background: {border}; width: 1px; height: 1px; }}
QDockWidget::title {{ background: {panel}; padding: 6px 10px 2px 10px; }}
QListWidget#recordings {{ background: transparent; border: none; outline: none; }}
QListWidget#recordings::item {{ padding: 3px 4px; border-radius: 4px; }}
QListWidget#recordings::item:selected {{ background: {accent}; color: white; }}
QTreeWidget::item {{ padding: 2px 5px; }}
QTabWidget::pane {{ border: none; border-top: 1px solid {border}; }}
QTabBar::tab {{ padding: 6px 14px; color: {muted}; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {text}; border-bottom-color: {accent}; }}
QSlider:horizontal {{ min-height: 16px; }}
QSlider::groove:horizontal {{ height: 4px; border-radius: 2px; background: {border}; }}
QSlider::sub-page:horizontal {{ border-radius: 2px; background: {accent}; }}
QSlider::handle:horizontal {{ width: 12px; margin: -4px 0; border-radius: 6px;
    background: {muted}; }}
QSlider::handle:horizontal:hover, QSlider::handle:horizontal:focus {{ background: {text}; }}
QSlider::sub-page:horizontal:disabled, QSlider::handle:horizontal:disabled {{
    background: {border}; }}
QCheckBox::indicator {{ width: 12px; height: 12px; border: 1px solid {faint};
    border-radius: 3px; background: {field}; }}
QCheckBox::indicator:checked {{ border-color: {accent}; background: {accent};
    image: url("{check}"); }}
QCheckBox::indicator:disabled {{ border-color: {border}; background: {panel}; }}
QScrollBar:vertical {{ width: 9px; background: transparent; }}
QScrollBar::handle:vertical {{ margin: 2px; min-height: 24px; border-radius: 2px;
    background: {faint}; }}
QScrollBar::add-line:vertical, QScrollBar::sub-line:vertical {{ height: 0; }}
QScrollBar::add-page:vertical, QScrollBar::sub-page:vertical {{ background: transparent; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QLabel[role="heading"], QLabel[role="note"] {{ color: {muted}; }}
QLabel[role="warning"] {{ color: {warning}; }}
QLabel[role="error"] {{ color: {error}; }}
"""


def colour(name: str, alpha: float = 1.0) -> QColor:
    made = QColor(name)
    made.setAlphaF(alpha)
    return made


@cache
def icon(name: str, tint: str) -> QIcon:
    """One of the bundled line icons, in a colour."""
    svg = resource("icons", f"{name}.svg").read_bytes().replace(b"currentColor", tint.encode())
    renderer, made = QSvgRenderer(svg), QIcon()
    for size in (18, 36, 72):
        for mode, opacity in ((QIcon.Mode.Normal, 1.0), (QIcon.Mode.Disabled, 0.3)):
            pixmap = QPixmap(size, size)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                painter.setOpacity(opacity)
                renderer.render(painter)
            made.addPixmap(pixmap, mode)
    return made


def _palette(colours: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.field), QColor(colours.panel))
    texts = (role.WindowText, role.Text, role.ButtonText)
    for roles, name in (
        ((*texts, role.ToolTipText), colours.text),
        ((role.Base, role.ToolTipBase), colours.field),
        ((role.AlternateBase,), colours.panel),
        ((role.Highlight, role.Accent, role.Link), colours.accent),
        ((role.HighlightedText,), "#ffffff"),
        ((role.PlaceholderText,), colours.faint),
    ):
        for each in roles:
            palette.setColor(each, QColor(name))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.faint))
    return palette


class Theme(QObject):
    """Dresses the application, following the system unless told otherwise."""

    changed = pyqtSignal()

    def __init__(self, mode: str, parent: QObject) -> None:
        super().__init__(parent)
        self.mode = mode if mode in MODES else "system"
        self.colours = LIGHT
        self._hints = QGuiApplication.styleHints()
        if self._hints is not None:
            self._hints.colorSchemeChanged.connect(self._apply)
        self._apply()

    def choose(self, mode: str) -> None:
        self.mode = mode
        self._apply()

    def _apply(self) -> None:
        system_dark = self._hints is not None and self._hints.colorScheme() == Qt.ColorScheme.Dark
        dark = self.mode == "dark" or (self.mode == "system" and system_dark)
        self.colours = DARK if dark else LIGHT
        QApplication.setPalette(_palette(self.colours))
        self.changed.emit()

    @property
    def style_sheet(self) -> str:
        return _STYLE.format(**vars(self.colours), check=resource("icons", "check.svg").as_posix())
