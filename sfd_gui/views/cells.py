"""The lanes that show cells: the spectrogram under its layers, and the a priori views."""

from collections.abc import Mapping
from copy import copy

import numpy as np
from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QBrush, QPainter

from sfd_engine.basics import Array
from sfd_engine.features.grid import GRID
from sfd_engine.methods.result import BACKGROUND, TARGET, Result
from sfd_gui.display import LAYERS, METHOD_TITLES
from sfd_gui.theme import colour
from sfd_gui.views import marks
from sfd_gui.views.lane import Lane, Subject, Ticks, draw_note
from sfd_gui.views.legend import ASSORTED, Key
from sfd_gui.views.painting import (
    Axes,
    Columns,
    colour_image,
    curve,
    draw_image,
    hairline,
    outline,
    rgb,
    stroke,
)
from sfd_gui.views.shading import shades, veil
from sfd_gui.views.spectrum import spectrogram, top_channel

BAND = (-0.5, GRID.channels - 0.5)
_TICKS_HZ = (1000, 100, 3500, 400, 2000, 8000, 16000, 200, 700, 1400, 2700, 5500)
_TICKS = list(zip(_TICKS_HZ, GRID.channel(_TICKS_HZ).tolist(), strict=True))
_ASSORTED = np.array([rgb(name) for name in ASSORTED])
_CROWDED_PIXELS = 35  # per corner of an outline; with less, the lines are lighter
_OUTLINE_PIXELS = 1.2  # per frame; any closer and outlines would hide the speech


def frequency_ticks(axes: Axes) -> Ticks:
    """As many round frequencies as have room."""
    ticks: Ticks = []
    apart = 23 / (axes.y(0) - axes.y(1))
    for hz, channel in _TICKS:
        clear = all(abs(channel - other) > apart for other, _ in ticks)
        if clear and channel < axes.high:
            ticks.append((channel, f"{hz // 1000}k" if hz > 9999 else str(hz)))
    return ticks


def pitch_keys(subject: Subject, method: str | None, shape: str) -> list[Key]:
    result = subject.result(method)
    clustered = result is not None and result.settings.method == "fragment"
    names = ("low pitch", "high pitch") if clustered else ("pitch 1", "pitch 2")
    return [Key(*each, shape) for each in zip(names, subject.colours.pitches, strict=True)]


class CellLane(Lane):
    """The level of each cell under a tint."""

    unit = "Frequency (Hz)"
    level_bar = True

    def y_range(self, subject: Subject) -> tuple[float, float]:
        return BAND[0], top_channel(subject.document.sound) if self.ordinary(subject) else BAND[1]

    def ticks(self, subject: Subject, axes: Axes) -> Ticks:
        return frequency_ticks(axes)

    def ordinary(self, subject: Subject) -> bool:
        return False

    def draw_cells(
        self,
        painter: QPainter,
        subject: Subject,
        axes: Axes,
        columns: Columns,
        tint: Array,
        level: float = 1.0,
    ) -> None:
        from sfd_engine.features.ratemap import cell_level_db

        colours, span_s = subject.colours, columns.span_s
        if subject.document.looks_outdated:
            tint = 0.35 * tint + 0.65 * rgb(colours.nobody)
        above = axes.box(*span_s, BAND[1], axes.high)
        painter.fillRect(above, colour(colours.nobody))
        draw_image(painter, axes, colour_image(tint), axes.box(*span_s, *BAND), smooth=False)
        if self.ordinary(subject):
            cells = spectrogram(subject.document.sound, columns.frames)
        else:
            cells = shades(cell_level_db(subject.ratemap[columns.frames]))
        draw_image(painter, axes, veil(cells, colours, level), axes.band(*span_s), smooth=True)
        if above.height() > 3:
            painter.fillRect(above, colour(colours.left_out, 0.45))


class LayeredLane(CellLane):
    """The layers that the user chose, or fixed ones; of the document's result, or of a method's."""

    def __init__(
        self,
        layers: Mapping[str, float] | None = None,
        method: str | None = None,
        title: str = "",
        stretch: float = 1.0,
    ) -> None:
        self._layers, self.method, self._title, self.stretch = layers, method, title, stretch

    def layers(self, subject: Subject) -> dict[str, float]:
        """The opacity of each layer that is wanted and can be drawn."""
        wanted = subject.display.layers if self._layers is None else self._layers
        result = subject.result(self.method)
        return {
            name: opacity
            for name, opacity in wanted.items()
            if LAYERS[name].available(result, subject.document.recording)
        }

    def ordinary(self, subject: Subject) -> bool:
        return self._layers is None and subject.display.spectrogram

    def title(self, subject: Subject) -> str:
        result = subject.result(self.method)
        if self._title or result is None:
            return self._title or METHOD_TITLES.get(self.method or "", "Mixture")
        title = f"{METHOD_TITLES[result.settings.method]} labelling"
        if result.settings.a_priori != "none":
            title += f", with the a priori {result.settings.a_priori}"
        if self.method is None and subject.document.showing_automatic:
            title += ", without your labels"
        if result.decoded_frames < len(result.forced):
            title += ", so far"
        return f"{title} (outdated)" if subject.document.looks_outdated else title

    def keys(self, subject: Subject) -> list[Key]:
        colours, layers, keys = subject.colours, self.layers(subject), []
        result = subject.result(self.method)
        if "labelling" in layers and result is not None:
            keys += [Key("target", colours.target), Key("background", colours.other)]
            keys.append(Key("neither", colours.nobody))
            if subject.document.has_forced and not subject.document.showing_automatic:
                keys.append(Key("forced", colours.ink, "frame"))
                if self.method is None:
                    keys.append(Key("followed", colours.ink, "dots"))
        if "harmonic" in layers or "pitch" in layers:
            shape = "fill" if "harmonic" in layers else "line"
            keys += pitch_keys(subject, self.method, shape)
        if "watershed" in layers or "onset_groups" in layers:
            keys.append(Key("watershed fragments", "", "assorted"))
        if keys and "labelling" not in layers:
            keys.append(Key("the rest", colours.nobody))
        if "a_priori" in layers:
            keys.append(Key("a priori mask (clean sources)", colours.miss, "line"))
        if "weights" in layers:
            keys.append(Key("discounted", colours.left_out))
        if result is not None and result.decoded_frames < len(result.forced):
            keys.append(Key("to come", colours.muted, "hatch"))
        if self.y_range(subject)[1] > BAND[1] + 1:
            keys.append(Key("not analysed", colours.left_out))
        return keys

    def draw(self, painter: QPainter, subject: Subject, axes: Axes) -> None:
        result, layers = subject.result(self.method), self.layers(subject)
        if result is None and self.method:
            draw_note(painter, subject, axes, subject.awaited(self.method))
            return
        columns = subject.columns(axes)
        document = subject.document
        forced = document.edits.forced[columns.frames]
        if document.showing_automatic and self.method is None:
            forced = np.zeros_like(forced)
        tint = _tint(subject, result, columns.frames, layers, forced)
        self.draw_cells(painter, subject, axes, columns, tint, layers.get("level", 0.0))
        if result is not None:
            _draw_lines(painter, subject, axes, columns, result, layers)
        if "labelling" in layers or self._layers is None:
            if self.method is None and not document.showing_automatic:
                marks.draw_followers(painter, subject, axes, columns)
            marks.draw_forced(painter, subject, axes, columns, forced)
        if result is not None and result.decoded_frames < len(result.forced):
            rest = axes.band(GRID.seconds(result.decoded_frames), document.duration_s)
            hatch = QBrush(colour(subject.colours.muted, 0.35), Qt.BrushStyle.BDiagPattern)
            painter.fillRect(QRectF(rest.intersected(axes.rect)), hatch)


def _tint(
    subject: Subject,
    result: Result | None,
    frames: Array,
    layers: Mapping[str, float],
    forced: Array,
) -> Array:
    colours = subject.colours
    grey = rgb(colours.nobody)
    tint = np.full((len(frames), GRID.channels, 3), grey)
    if result is None:
        return tint
    if "labelling" in layers:
        shares = np.stack([result.soft_mask[frames], result.other_mask[frames]], axis=-1)
        if forced.any():  # a click shows before its decoding is back
            shares[forced == TARGET], shares[forced == BACKGROUND] = (1, 0), (0, 1)
        shares = _strengths(shares[..., 0], shares[..., 1])
        towards = np.stack([rgb(colours.target), rgb(colours.other)]) - grey
        tint += (shares.reshape(-1, 2) @ (towards * layers["labelling"])).reshape(tint.shape)
    pitches = np.array([grey, *map(rgb, colours.pitches)])
    for name, table in (
        ("watershed", _ASSORTED),
        ("onset_groups", _ASSORTED),
        ("harmonic", pitches),
    ):
        if name in layers:
            numbers = getattr(result.layers, name)[frames]
            cover = np.float32(layers[name]) * (numbers > 0)[..., None]
            tint += cover * (table.take(numbers % len(table), axis=0) - tint)
    if "weights" in layers and result.layers.frame_weights is not None:
        dimming = layers["weights"] * (1 - result.layers.frame_weights[frames])
        tint += dimming[:, None, None].astype(np.float32) * (rgb(colours.left_out) - tint)
    return tint.clip(0, 255)


def _strengths(target: Array, other: Array) -> Array:
    """How far each cell leans to each colour. A blend of the two would pass for nobody's grey."""
    own = target > 0.5
    theirs = ~own & (target + other > 0.5)
    return np.stack([own * (0.2 + 0.8 * target), theirs * (0.3 + 0.7 * other)], axis=-1)


def _draw_lines(
    painter: QPainter,
    subject: Subject,
    axes: Axes,
    columns: Columns,
    result: Result,
    layers: Mapping[str, float],
) -> None:
    colours, frames = subject.colours, columns.frames
    if axes.pixels_per_s * GRID.hop_s >= _OUTLINE_PIXELS:
        for name in ("outlines", "watershed", "onset_groups"):
            if name in layers:
                numbers = result.fragments if name == "outlines" else getattr(result.layers, name)
                path = outline(axes, columns, numbers[frames])
                room = axes.rect.width() * axes.rect.height() / max(1, path.elementCount())
                alpha = colours.outline * layers[name] * min(1, max(0.4, room / _CROWDED_PIXELS))
                painter.strokePath(path, hairline(colour("black", alpha), axes))
    if "a_priori" in layers:
        path = outline(axes, columns, a_priori_cells(subject, frames))
        painter.strokePath(path, hairline(colour(colours.miss, layers["a_priori"]), axes))
    if "pitch" in layers and result.layers.pitch_hz is not None:
        painter.setOpacity(layers["pitch"])
        channels = GRID.channel(result.layers.pitch_hz[frames])
        for track, name in zip(channels.T, colours.pitches, strict=True):
            # A jump is a new stretch of track, not a glide.
            joined = np.where(np.abs(np.diff(track, prepend=track[0])) > 1, np.nan, track)
            stroke(
                painter, curve(axes.xs(columns.centres_s), axes.ys(joined)), name, 2, colours.canvas
            )
        painter.setOpacity(1)


def a_priori_cells(subject: Subject, frames: Array) -> Array:
    """The scene's a priori mask, of the visible frames only."""
    visible = copy(subject.document.sound.scene)
    visible.source_ratemaps = tuple(cells[frames] for cells in visible.source_ratemaps)
    return visible.a_priori_mask(subject.document.target_source, subject.display.criterion_db)


class APrioriLane(CellLane):
    def title(self, subject: Subject) -> str:
        return "A priori mask, from the clean sources"

    def keys(self, subject: Subject) -> list[Key]:
        return [Key("target", subject.colours.target), Key("background", subject.colours.other)]

    def draw(self, painter: QPainter, subject: Subject, axes: Axes) -> None:
        columns = subject.columns(axes)
        table = np.array([rgb(subject.colours.other), rgb(subject.colours.target)])
        tint = table.take(a_priori_cells(subject, columns.frames), axis=0)
        self.draw_cells(painter, subject, axes, columns, tint)


class ComparisonLane(CellLane):
    def title(self, subject: Subject) -> str:
        return "Against the a priori mask (clean sources)"

    def keys(self, subject: Subject) -> list[Key]:
        colours = subject.colours
        return [
            Key("hit", colours.hit),
            Key("miss", colours.miss),
            Key("false alarm", colours.false_alarm),
            Key("rightly left out", colours.left_out),
        ]

    def draw(self, painter: QPainter, subject: Subject, axes: Axes) -> None:
        colours, columns, result = subject.colours, subject.columns(axes), subject.result(None)
        names = (colours.left_out, colours.false_alarm, colours.miss, colours.hit)
        kinds = np.zeros((len(columns.frames), GRID.channels), int)
        if result is not None:
            kinds += 2 * a_priori_cells(subject, columns.frames)
            kinds += result.soft_mask[columns.frames] > 0.5
            kinds[columns.frames >= result.decoded_frames] = 0
        tint = np.array([rgb(name) for name in names]).take(kinds, axis=0)
        self.draw_cells(painter, subject, axes, columns, tint)
