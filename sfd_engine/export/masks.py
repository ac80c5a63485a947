"""Masks and fragments, for NumPy, MATLAB and spreadsheets."""

from dataclasses import astuple, dataclass, fields
from pathlib import Path

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.evaluation.masks import fragment_sums
from sfd_engine.evaluation.scores import target_source
from sfd_engine.export.record import provenance
from sfd_engine.export.tables import csv_text
from sfd_engine.features.grid import GRID
from sfd_engine.features.scene import Scene
from sfd_engine.methods.result import Result

_MAT_BANNER = b"MATLAB 5.0 MAT-file, written by SFD".ljust(116)


def mask_arrays(scene: Scene, result: Result) -> dict[str, Array]:
    arrays = {
        "mask": result.mask,
        "soft_mask": result.soft_mask,
        "other_mask": result.other_mask,
        "fragments": result.fragments,
        "forced": result.forced,
        "ratemap": scene.ratemap,
        "times_s": scene.recording.start_s + GRID.times_s(scene.frame_count),
        "centre_hz": GRID.centre_hz,
        "note": np.array(provenance(result)),
    }
    if len(scene.recording.sources) == 2:
        arrays["a_priori"] = scene.a_priori_mask(target_source(scene, result))
    return arrays


def write_mat(arrays: dict[str, Array], path: Path) -> None:
    from scipy.io import savemat

    with path.open("wb") as stream:
        savemat(stream, arrays, do_compression=True, oned_as="column")
        stream.seek(0)
        stream.write(_MAT_BANNER)  # in place of one with the time, so that exports can be compared


@dataclass(frozen=True)
class Fragment:
    """A row of the table of fragments. `confidence` is the mean share that its label has of it."""

    fragment: int
    start_s: float
    end_s: float
    low_hz: float
    high_hz: float
    cells: int
    forced_cells: int
    label: str
    confidence: float
    pitch_hz: float | None


def fragment_table(result: Result, start_s: float = 0.0) -> list[Fragment]:
    from scipy.ndimage import find_objects

    numbers = result.fragments
    cells = np.bincount(numbers.ravel())
    forced = np.bincount(numbers[result.forced != 0], minlength=len(cells))
    share = fragment_sums(numbers, result.soft_mask) / np.maximum(cells, 1)
    return [
        Fragment(
            fragment=number,
            start_s=round(start_s + GRID.seconds(box[0].start), 4),
            end_s=round(start_s + GRID.seconds(box[0].stop), 4),
            low_hz=round(float(GRID.centre_hz[box[1].start]), 1),
            high_hz=round(float(GRID.centre_hz[box[1].stop - 1]), 1),
            cells=int(cells[number]),
            forced_cells=int(forced[number]),
            label="target" if share[number] > 0.5 else "background",
            confidence=round(float(max(share[number], 1 - share[number])), 4),
            pitch_hz=median_pitch_hz(result, box[0], numbers[box[0]] == number),
        )
        for number, box in enumerate(find_objects(numbers), 1)
        if box
    ]


def median_pitch_hz(result: Result, frames: slice, cells: Array) -> float | None:
    """The median pitch of the harmonic ones among some cells, given as a mask of those frames."""
    harmonic, pitch_hz = result.layers.harmonic, result.layers.pitch_hz
    if harmonic is None or pitch_hz is None:
        return None
    rows, channels = np.nonzero(cells & (harmonic[frames] > 0))
    pitches = pitch_hz[frames][rows, harmonic[frames][rows, channels] - 1]
    pitches = pitches[np.isfinite(pitches)]
    return round(float(np.median(pitches)), 1) if len(pitches) else None


def fragments_csv(result: Result, start_s: float) -> str:
    note = provenance(result)
    header = [*(field.name for field in fields(Fragment)), "note"]
    return csv_text(header, ((*astuple(row), note) for row in fragment_table(result, start_s)))
