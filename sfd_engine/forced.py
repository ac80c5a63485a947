"""Forced labels and typed words as text, for the command line and the JSON export."""

import base64
import re
import zlib
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np

from sfd_engine.basics import Array, SfdError
from sfd_engine.features.grid import GRID
from sfd_engine.methods.result import BACKGROUND, TARGET, Word

LABELS = {"target": TARGET, "background": BACKGROUND}
TALKERS = ("target", "other")
_CELLS = "cells:"
_RANGE = r"(\d*\.?\d+)-(\d*\.?\d+)"
_BOX = re.compile(rf"(target|background):{_RANGE}(?::{_RANGE})?")
_TYPED = re.compile(rf"(target|other):{_RANGE}:(.*)", re.DOTALL)


def forced_boxes(forced: Array) -> list[dict[str, Any]]:
    """The forced cells as boxes. Each range holds its first index and not its last."""
    names = {value: name for name, value in LABELS.items()}
    edges = [0, *(1 + np.flatnonzero((forced[1:] != forced[:-1]).any(axis=1))), len(forced)]
    boxes = []
    for start, stop in pairwise(edges):
        lows, lengths, values = _runs(forced[start])
        boxes += [
            {"label": names[value], "frames": [int(start), int(stop)], "channels": [low, low + n]}
            for low, n, value in zip(lows.tolist(), lengths.tolist(), values.tolist(), strict=True)
            if value
        ]
    return boxes


def _runs(values: Array) -> tuple[Array, Array, Array]:
    starts = np.append(0, 1 + np.flatnonzero(values[1:] != values[:-1]))
    return starts, np.diff(starts, append=len(values)), values[starts]


def forced_text(forced: Array) -> str:
    """The exact cells as one short word, which `parse_forced` reads."""
    _, lengths, values = _runs(forced.ravel())
    packed = zlib.compress((lengths * 3 + values + 1).astype("<u4").tobytes(), 9)
    return _CELLS + base64.urlsafe_b64encode(packed).decode().rstrip("=")


def parse_forced(texts: Iterable[str], frame_count: int, start_s: float = 0.0) -> Array:
    """Forced labels from `LABEL:START-END[:LOW-HIGH]` in seconds and hertz, or `forced_text`.

    Times are on the file's clock, where the frames start at `start_s`. Later labels win.
    """
    forced = np.zeros((frame_count, GRID.channels), np.int8)
    for text in texts:
        if text.startswith(_CELLS):
            cells = _cells(text, forced.size).reshape(forced.shape)
            forced = np.where(cells, cells, forced)
            continue
        label, times_s, band_hz = _box(text)
        frames = slice(*(max(0, GRID.frames(time_s - start_s)) for time_s in times_s))
        channels = (GRID.centre_hz > band_hz[0] - 0.5) & (GRID.centre_hz < band_hz[1] + 0.5)
        if not forced[frames, channels].size:
            raise SfdError(f"'{text}' covers no cell: widen it, or move it into the recording")
        forced[frames, channels] = label
    return forced


def check_forced(text: str) -> None:
    """Refuse what `parse_forced` could read for no recording."""
    if not text.startswith(_CELLS):
        _box(text)


def _box(text: str) -> tuple[int, tuple[float, float], tuple[float, float]]:
    match = _BOX.fullmatch(text.lower())
    if not match:
        raise SfdError(
            f"'{text}' is not a forced label: write target:1.2-1.5 in seconds, "
            "or background:1.2-1.5:300-900 with hertz"
        )
    label, start, end, low, high = match.groups()
    return LABELS[label], (float(start), float(end)), (float(low or 0), float(high or "inf"))


def _cells(text: str, size: int) -> Array:
    try:
        packed = base64.urlsafe_b64decode(text.removeprefix(_CELLS) + "==")
        lengths, values = np.divmod(np.frombuffer(zlib.decompress(packed), "<u4"), 3)
    except (ValueError, zlib.error) as error:
        raise SfdError("the forced cells are garbled: copy the whole command again") from error
    if lengths.sum() != size:
        raise SfdError("the forced cells are for audio of another length: use the same file")
    return np.repeat(values.astype(np.int8) - 1, lengths)


def typed_text(talker: int, word: Word, start_s: float = 0.0) -> str:
    times_s = (word.start_s + start_s, word.end_s + start_s)
    start, end = (np.format_float_positional(time_s, 6, trim="-") for time_s in times_s)
    return f"{TALKERS[talker]}:{start}-{end}:{word.word}"


def parse_typed(text: str, start_s: float = 0.0) -> tuple[int, Word]:
    """A typed word from `TALKER:START-END:WORD`, with times on the file's clock."""
    match = _TYPED.fullmatch(text)
    if not match or float(match[2]) >= float(match[3]):
        raise SfdError(f"'{text}' is not a typed word: write target:1.2-1.5:WORD, or other:…")
    start, end = (round(float(time) - start_s, 6) for time in (match[2], match[3]))
    return TALKERS.index(match[1]), Word(match[4], start, end, 1.0, typed=True)
