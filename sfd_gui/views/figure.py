"""The views as a figure for a paper. Qt paints them; pyqtgraph's own exporters are unreliable."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PyQt6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF
from PyQt6.QtGui import QColor, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PyQt6.QtSvg import QSvgGenerator

from sfd_engine.basics import SfdError
from sfd_gui.display import METHOD_TITLES
from sfd_gui.theme import PAPER
from sfd_gui.views.lane import Lane, Subject
from sfd_gui.views.painting import LEFT, pen
from sfd_gui.views.stage import Stage

FORMATS = {".pdf": "PDF", ".svg": "SVG", ".png": "PNG"}
_SIZE = QSize(820, 560)
_CAPTION_PIXELS = 20
_PNG_SCALE = 3


def _caption(subject: Subject, method: str | None) -> str:
    """What a reader must know about how the result was made."""
    from sfd_engine.export.record import provenance

    result = subject.result(method)
    if result is None:
        return ""
    parts = (f"{METHOD_TITLES[result.settings.method]} method", provenance(result))
    return ". ".join(filter(None, parts)) + "."


def render(
    subject: Subject, columns: Sequence[Sequence[Lane]], method: str | None, path: Path
) -> bytes:
    """The bytes of the figure, in the format that the path's suffix names."""
    text = _caption(subject, method)
    stage = Stage(for_print=True)
    stage.present(replace(subject, colours=PAPER), columns)
    page = QRectF(0, 0, _SIZE.width(), _SIZE.height())
    stage.arrange(page.adjusted(0, 0, 0, -_CAPTION_PIXELS))
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    device = _device(path, buffer, stage.logicalDpiY(), text)
    with QPainter(device) as painter:
        painter.fillRect(page, QColor(PAPER.window))
        stage.scene().render(painter, page, page)
        painter.setFont(stage.small_font)
        painter.setPen(pen(PAPER.muted))
        below = page.adjusted(stage.left_margin, page.height() - _CAPTION_PIXELS, 0, 0)
        painter.drawText(below, LEFT, text)
    if isinstance(device, QImage):
        device.save(buffer, "PNG")
    stage.present_nothing()
    stage.deleteLater()
    return bytes(buffer.data().data())


def _device(path: Path, buffer: QBuffer, dpi: int, title: str) -> QPaintDevice:
    match path.suffix.lower():
        case ".pdf":
            pdf = QPdfWriter(buffer)
            pdf.setResolution(dpi)
            pdf.setPageSize(
                QPageSize(
                    QSizeF(_SIZE) / dpi,
                    QPageSize.Unit.Inch,
                    "",
                    QPageSize.SizeMatchPolicy.ExactMatch,
                )
            )
            pdf.setPageMargins(QMarginsF())
            pdf.setTitle(title)
            return pdf
        case ".svg":
            svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default cannot clip
            svg.setOutputDevice(buffer)
            svg.setResolution(dpi)
            svg.setSize(_SIZE)
            svg.setViewBox(QRectF(0, 0, _SIZE.width(), _SIZE.height()))
            svg.setTitle(title)
            return svg
        case ".png":
            image = QImage(_SIZE * _PNG_SCALE, QImage.Format.Format_RGB32)
            image.setDevicePixelRatio(_PNG_SCALE)
            image.setText("Description", title)
            return image
    raise SfdError(f"{path}: a figure's name must end in one of {', '.join(FORMATS)}")
