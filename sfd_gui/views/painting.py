"""Drawing arrays at the resolution of the screen."""

from dataclasses import dataclass
from math import ceil

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen

from sfd_engine.basics import Array
from sfd_engine.features.grid import GRID

CENTRE = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_PRINT_PIXELS = 3


@dataclass(frozen=True)
class Axes:
    """Where a lane puts times and values. In `print`, images are drawn for paper."""

    rect: QRectF
    start_s: float
    end_s: float
    low: float
    high: float
    print: bool = False

    @property
    def pixels_per_s(self) -> float:
        return self.rect.width() / (self.end_s - self.start_s)

    def x(self, time_s: float) -> float:
        return self.rect.left() + (time_s - self.start_s) * self.pixels_per_s

    def y(self, value: float) -> float:
        return self.rect.bottom() - (value - self.low) / (self.high - self.low) * self.rect.height()

    def xs(self, times_s: Array) -> Array:
        return self.rect.left() + (times_s - self.start_s) * self.pixels_per_s

    def ys(self, values: Array) -> Array:
        scale = self.rect.height() / (self.high - self.low)
        return self.rect.bottom() - (values - self.low) * scale

    def time_s(self, x: float) -> float:
        return self.start_s + (x - self.rect.left()) / self.pixels_per_s

    def value(self, y: float) -> float:
        return self.low + (self.rect.bottom() - y) / self.rect.height() * (self.high - self.low)

    def box(self, start_s: float, end_s: float, low: float, high: float) -> QRectF:
        return QRectF(QPointF(self.x(start_s), self.y(high)), QPointF(self.x(end_s), self.y(low)))

    def band(self, start_s: float, end_s: float) -> QRectF:
        return self.box(start_s, end_s, self.low, self.high)


@dataclass(frozen=True, eq=False)
class Columns:
    """The frames to draw: all that are visible, or the loudest of each `stride` of them."""

    frames: Array
    start: int
    stride: int = 1

    @classmethod
    def visible(cls, axes: Axes, loudness: Array) -> "Columns":
        stride = max(1, ceil(1 / (axes.pixels_per_s * GRID.hop_s)))
        # Blocks are aligned with the recording, so that the picture does not shimmer in a pan.
        start = min(max(0, GRID.frame_at(axes.start_s)), len(loudness) - 1) // stride * stride
        stop = min(len(loudness), (GRID.frame_at(axes.end_s) // stride + 1) * stride)
        blocks = np.full((ceil((stop - start) / stride), stride), -1, np.float32)
        blocks.ravel()[: stop - start] = loudness[start:stop]
        return cls(np.arange(start, stop, stride) + blocks.argmax(axis=1), start, stride)

    def edges_s(self, columns: Array) -> Array:
        return (self.start + columns * self.stride) * GRID.hop_s

    @property
    def centres_s(self) -> Array:
        return self.edges_s(np.arange(len(self.frames)) + 0.5)

    @property
    def span_s(self) -> tuple[float, float]:
        return GRID.seconds(self.start), GRID.seconds(self.start + len(self.frames) * self.stride)


def rgb(name: str) -> Array:
    return np.array(QColor(name).getRgb()[:3], np.float32)


def pen(colour: QColor | str, width: float = 1.0, style: Qt.PenStyle | None = None) -> QPen:
    return QPen(QColor(colour), width, style or Qt.PenStyle.SolidLine)


def hairline(colour: QColor | str, axes: Axes) -> QPen:
    return pen(colour, 0.35 if axes.print else 0)


def colour_image(colours: Array) -> QImage:
    """Columns × rows × RGB, with the first row at the bottom."""
    pixels = np.full((colours.shape[1], colours.shape[0], 4), 255, np.uint8)
    pixels[..., :3] = colours.transpose(1, 0, 2)[::-1]
    return _image(pixels, QImage.Format.Format_RGBX8888, QImage.Format.Format_RGB32)


def table_image(indices: Array, table: Array) -> QImage:
    """Columns × rows of indices into a table of RGBA bytes."""
    pixels = np.ascontiguousarray(table.view(np.uint32)[:, 0][indices.T[::-1]])
    return _image(pixels, QImage.Format.Format_RGBA8888, QImage.Format.Format_ARGB32_Premultiplied)


def _image(pixels: Array, given: QImage.Format, wanted: QImage.Format) -> QImage:
    height, width = pixels.shape[:2]
    return QImage(pixels.tobytes(), width, height, 4 * width, given).convertToFormat(wanted)


def draw_image(painter: QPainter, axes: Axes, image: QImage, box: QRectF, smooth: bool) -> None:
    if axes.print:  # each viewer of a PDF or SVG would enlarge a small image in its own way
        modes = Qt.TransformationMode
        image = image.scaled(
            (box.size() * _PRINT_PIXELS).toSize(),
            transformMode=modes.SmoothTransformation if smooth else modes.FastTransformation,
        )
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
    painter.drawImage(box, image)


def runs(flags: Array) -> tuple[Array, Array, Array]:
    """The row, start and stop of each run of true values along the rows."""
    padded = np.zeros((flags.shape[0], flags.shape[1] + 2), bool)
    padded[:, 1:-1] = flags
    row, at = np.divmod(np.flatnonzero(padded[:, 1:] != padded[:, :-1]), flags.shape[1] + 1)
    return row[::2], at[::2], at[1::2]


def segments(x0: Array, y0: Array, x1: Array, y1: Array) -> QPainterPath:
    x, y = np.stack([x0, x1], 1).ravel(), np.stack([y0, y1], 1).ravel()
    path: QPainterPath = pg.arrayToQPath(x, y, connect="pairs", finiteCheck=False)
    return path


def curve(x: Array, y: Array) -> QPainterPath:
    """A line through points, broken where `y` is NaN."""
    path: QPainterPath = pg.arrayToQPath(x, np.asarray(y, float), connect="finite")
    return path


def outline(axes: Axes, columns: Columns, numbers: Array) -> QPainterPath:
    """The borders between cells of different number, with zero all around."""
    padded = np.zeros((numbers.shape[0] + 2, numbers.shape[1] + 2), numbers.dtype)
    padded[1:-1, 1:-1] = numbers
    column, low, high = runs(padded[1:, 1:-1] != padded[:-1, 1:-1])
    row, start, stop = runs((padded[1:-1, 1:] != padded[1:-1, :-1]).T)
    return segments(
        axes.xs(columns.edges_s(np.concatenate([column, start]))),
        axes.ys(np.concatenate([low, row]) - 0.5),
        axes.xs(columns.edges_s(np.concatenate([column, stop]))),
        axes.ys(np.concatenate([high, row]) - 0.5),
    )


def stroke(painter: QPainter, path: QPainterPath, colour: str, width: float, halo: str) -> None:
    """A line that shows on any colour."""
    painter.strokePath(path, pen(halo, width + 2))
    painter.strokePath(path, pen(colour, width))


def clock(time_s: float, decimals: int = 2) -> str:
    """Seconds, or minutes and seconds from a minute on."""
    minutes, seconds = divmod(round(time_s, decimals), 60)
    if not minutes:
        return f"{seconds:.{decimals}f}"
    return f"{minutes:.0f}:{seconds:0{3 + decimals if decimals else 2}.{decimals}f}"
