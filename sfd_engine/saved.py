"""Saved analyses: `.sfd` files that hold all they need, so they can be moved or mailed."""

from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from sfd_engine.analysis import Analysis
from sfd_engine.audio.recording import Recording
from sfd_engine.basics import Array
from sfd_engine.features.grid import GRID
from sfd_engine.methods.fragment_settings import FragmentSettings
from sfd_engine.methods.result import Choice, Layers, Result, Talker, Word
from sfd_engine.methods.settings import Settings
from sfd_engine.methods.weighting_settings import WeightingSettings
from sfd_engine.models.profile import Profile
from sfd_engine.storage import protect, read_archive, unpacking, write_archive

SUFFIX = ".sfd"
_KIND, _VERSION = "analysis", 1
# Only these types are ever built from a file.
_TYPES: dict[str, Any] = {
    stored.__name__: stored
    for stored in (
        *(Analysis, Recording, Profile, Settings, FragmentSettings, WeightingSettings),
        *(Result, Talker, Word, Choice, Layers),
    )
}


def save_analysis(analysis: Analysis, path: Path | str) -> None:
    protect(Path(path), analysis.recording.path, analysis.settings.model)
    arrays: dict[str, Array] = {}
    metadata = {"analysis": _packed(analysis, arrays, {})}
    write_archive(path, _KIND, _VERSION, metadata, arrays)


def load_analysis(path: Path | str) -> Analysis:
    """An analysis as it was saved. Its result is the stored one, whatever the models are now."""
    path = Path(path)
    metadata, arrays = read_archive(path, _KIND, _VERSION)
    with unpacking(path, _KIND):
        analysis: Analysis = _unpacked(metadata["analysis"], arrays, {})
        _check(analysis)
    model = analysis.settings.model
    if model and not model.exists() and (beside := path.absolute().parent / model.name).exists():
        settings, result = replace(analysis.settings, model=beside), analysis.result
        if result and result.settings == analysis.settings:
            result = replace(result, settings=settings)
        analysis = replace(analysis, settings=settings, result=result)
    return analysis


def _packed(value: Any, arrays: dict[str, Array], seen: dict[int, int]) -> Any:
    """A value as JSON. Arrays go into `arrays`, and an object that occurs twice is stored once."""
    if isinstance(value, np.ndarray):
        key = str(seen.setdefault(id(value), len(seen)))
        arrays[key] = value
        return {"array": key}
    if is_dataclass(value):
        number = seen.setdefault(id(value), len(seen))
        parts = {f.name: _packed(getattr(value, f.name), arrays, seen) for f in fields(value)}
        return {"type": type(value).__name__, "number": number, "fields": parts}
    if isinstance(value, tuple | list):
        return [_packed(item, arrays, seen) for item in value]
    if isinstance(value, dict):
        return {"json": value}
    if isinstance(value, Path):
        return {"path": value.absolute().as_posix()}
    return value.item() if isinstance(value, np.generic) else value


def _unpacked(value: Any, arrays: dict[str, Array], built: dict[int, Any]) -> Any:
    match value:
        case list():
            return tuple(_unpacked(item, arrays, built) for item in value)
        case {"array": key}:
            return arrays[key]
        case {"json": plain}:
            return plain
        case {"path": text}:
            return Path(text)
        case {"type": name, "number": number, "fields": dict(parts)}:
            if number not in built:
                known = parts.keys() & {field.name for field in fields(_TYPES[name])}
                built[number] = _TYPES[name](
                    **{k: _unpacked(parts[k], arrays, built) for k in known}
                )
            return built[number]
    return value


def _check(analysis: Analysis) -> None:
    recording, result = analysis.recording, analysis.result
    frames = recording.duration_s / GRID.hop_s
    planes = (analysis.forced, *((result.soft_mask, result.fragments) if result else ()))
    if any(
        p is not None and not np.allclose(p.shape, (frames, GRID.channels), atol=2) for p in planes
    ):
        raise ValueError("the labels are not the recording's")
