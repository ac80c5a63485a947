"""How level shows. A veil over the colours hides the quiet cells, so tints keep the detail."""

from functools import cache

import numpy as np
from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QColor, QFontMetricsF, QImage, QPainter

from sfd_engine.basics import Array
from sfd_gui.theme import Colours
from sfd_gui.views.painting import LEFT, pen, rgb, table_image

LOW_DB, HIGH_DB = -55.0, 5.0
_FULL_COLOUR = 0.86  # the share of the scale at which the veil is gone and a gloss begins


def shades(level_db: Array) -> Array:
    return np.clip((level_db - LOW_DB) * (255 / (HIGH_DB - LOW_DB)), 0, 255).astype(np.uint8)


@cache
def _veil_table(canvas: str, ink: str, opacity: float) -> Array:
    height = np.linspace(0, 1, 256) / _FULL_COLOUR
    glossy = height > 1
    table = np.empty((256, 4), np.uint8)
    table[:, :3] = np.where(glossy[:, None], rgb(ink), rgb(canvas))
    table[:, 3] = 255 * opacity * np.where(glossy, (height - 1) * 2.6, 0.92 * (1 - height**1.7))
    table[0, 3] = 255 * opacity * 0.98  # silence shows next to no colour
    return table


def veil(cell_shades: Array, colours: Colours, opacity: float = 1.0) -> QImage:
    return table_image(cell_shades, _veil_table(colours.canvas, colours.ink, opacity))


def draw_level_bar(painter: QPainter, rect: QRectF, colours: Colours) -> None:
    line = QFontMetricsF(painter.font()).height()
    bar = QRectF(rect.x() + 8, rect.y() + line + 4, 8, rect.height() - line - 4)
    painter.fillRect(bar, QColor(colours.nobody))
    painter.drawImage(bar, veil(np.arange(256)[None], colours))
    painter.setPen(pen(colours.border))
    painter.drawRect(bar)
    painter.setPen(pen(colours.muted))
    painter.drawText(QRectF(bar.x() - 1, rect.y(), rect.width(), line), LEFT, "dB")
    for level_db in range(0, int(LOW_DB), -20 if bar.height() > 3.5 * line else -40):
        y = bar.top() + (HIGH_DB - level_db) / (HIGH_DB - LOW_DB) * bar.height()
        box = QRectF(bar.right() + 4, y - line / 2, rect.width(), line)
        painter.drawText(box, LEFT, str(level_db).replace("-", "−"))
