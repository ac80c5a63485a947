"""The export formats, and the names of their files."""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from sfd_engine.basics import SfdError


@dataclass(frozen=True)
class Format:
    key: str
    label: str
    suffixes: tuple[str, ...]
    default: bool = False


FORMATS = (
    Format("txt", "Transcript", (".txt",), True),
    Format("json", "Words, times and settings (JSON)", (".json",), True),
    Format("textgrid", "Praat TextGrid", (".TextGrid",), True),
    Format("npz", "Masks for NumPy", (".masks.npz",), True),
    Format("wav", "Separated audio", (".target.wav", ".other.wav"), True),
    Format("mat", "Masks for MATLAB", (".masks.mat",)),
    Format("csv", "Table of fragments (CSV)", (".fragments.csv",)),
    Format("ctm", "Word times for sclite (CTM)", (".ctm",)),
    Format("trn", "Transcripts for sclite (TRN)", (".trn",)),
    Format("stm", "Segments for sclite and meeteval (STM)", (".stm",)),
    Format("rttm", "Who spoke when (RTTM)", (".rttm",)),
    Format("audacity", "Audacity labels", (".labels.txt",)),
)
DEFAULT_FORMATS = tuple(entry.key for entry in FORMATS if entry.default)
_SUFFIXES = {entry.key: entry.suffixes for entry in FORMATS}
_ALL_SUFFIXES = sorted((s for entry in FORMATS for s in entry.suffixes), key=len, reverse=True)


def export_paths(
    folder: Path | str, name: str, formats: Iterable[str] = DEFAULT_FORMATS
) -> list[Path]:
    """The files that `export` will write."""
    formats = list(dict.fromkeys(formats))
    if unknown := [key for key in formats if key not in _SUFFIXES]:
        raise SfdError(f"unknown format '{unknown[0]}': use some of {', '.join(_SUFFIXES)}")
    if not name.strip() or Path(name).name != name:
        raise SfdError(f"'{name}' cannot name a file: give a name without a folder")
    return [Path(folder) / f"{name}{suffix}" for key in formats for suffix in _SUFFIXES[key]]


def _record(path: Path) -> dict[str, Any]:
    """The JSON export that a file was written with, or nothing if it is the user's own work."""
    suffix = next((s for s in _ALL_SUFFIXES if path.name.endswith(s)), None)
    if suffix is None:
        return {}
    record_path = path.with_name(path.name.removesuffix(suffix) + ".json")
    try:
        record = json.loads(record_path.read_bytes())
        edited = path.stat().st_mtime > record_path.stat().st_mtime  # the record is written last
        return record if suffix in record["exported"] and not edited else {}
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def is_exported(path: Path) -> bool:
    """Whether SFD wrote a file, and nobody has changed it since."""
    return bool(_record(path))


def free_name(
    folder: Path,
    name: str,
    formats: Iterable[str],
    identity: dict[str, Any],
    inputs: Collection[Path] = (),
    taken: Collection[str] = (),
) -> str:
    """`name`, or else `name-2` and so on, so that an export destroys nothing.

    It may replace only an untouched export whose record has the same `identity`. `inputs` are
    resolved paths, and `taken` are case-folded names.
    """

    def replaceable(path: Path) -> bool:
        record = _record(path)
        same = all(record.get(key) == value for key, value in identity.items())
        return bool(record) and same and path.resolve() not in inputs

    def usable(candidate: str) -> bool:
        paths = export_paths(folder, candidate, formats)
        return candidate.casefold() not in taken and all(
            replaceable(path) for path in paths if path.exists()
        )

    return next(filter(usable, (name if n == 1 else f"{name}-{n}" for n in count(1))))
