"""Exporting a result. The window and the command line both come here."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from sfd_engine.audio.paging import page_out
from sfd_engine.audio.recording import Recording
from sfd_engine.audio.resynthesis import resynthesise
from sfd_engine.audio.writing import write_audio
from sfd_engine.basics import Array, Progress, SfdError, no_progress
from sfd_engine.export import transcripts
from sfd_engine.export.formats import DEFAULT_FORMATS, FORMATS, export_paths
from sfd_engine.export.masks import fragments_csv, mask_arrays, write_mat
from sfd_engine.export.record import full_json, provenance
from sfd_engine.features.scene import Scene
from sfd_engine.methods.result import Result
from sfd_engine.storage import protect, publish, staging, write_npz, write_text, writing

_AUDIO_BLOCK_FRAMES = 3000


def export(
    recording: Recording | Scene,
    result: Result,
    folder: Path | str,
    name: str | None = None,
    formats: Iterable[str] = DEFAULT_FORMATS,
    progress: Progress = no_progress,
) -> list[Path]:
    """Write the files of `export_paths`, all of them or none, and return their paths.

    Files of the same names are replaced, except for the recording's own.
    """
    scene = recording if isinstance(recording, Scene) else Scene(recording)
    folder, name, formats = Path(folder), name or scene.recording.name, list(formats)
    paths = export_paths(folder, name, formats)
    if result.soft_mask.shape[0] != scene.frame_count:
        raise SfdError(f"the result is not that of {scene.recording.name}: decode it first")
    if result.decoded_frames < scene.frame_count:
        raise SfdError(f"{scene.recording.name} is only partly decoded: export when it is done")
    for path in paths:
        protect(path, scene.recording.path)
        if path.is_dir():
            raise SfdError(f"{path} is a folder: move it, or choose another name")
    # The record comes last, so that a file newer than it is known to have been edited.
    keys = sorted((entry.key for entry in FORMATS if entry.key in formats), key="json".__eq__)
    with staging(folder) as staged, writing(folder):
        for index, key in enumerate(keys):
            progress("Exporting", index / len(keys))
            _write(key, scene, result, staged, name, keys, progress)
        publish(export_paths(staged, name, formats), paths)
    return paths


def _write(
    key: str,
    scene: Scene,
    result: Result,
    folder: Path,
    name: str,
    keys: list[str],
    progress: Progress,
) -> None:
    recording, paths = scene.recording, export_paths(folder, name, [key])
    if key == "wav":
        _write_talkers(recording, result, paths, progress)
    elif key == "npz":
        write_npz(paths[0], mask_arrays(scene, result))
    elif key == "mat":
        write_mat(mask_arrays(scene, result), paths[0])
    elif key == "csv":
        write_text(paths[0], fragments_csv(result, recording.start_s))
    elif key == "json":
        suffixes = [path.name.removeprefix(name) for path in export_paths(folder, name, keys)]
        record = full_json(recording, result, suffixes)
        write_text(paths[0], json.dumps(record, indent=2, ensure_ascii=False) + "\n")
    elif key == "textgrid":
        transcripts.write_textgrid(transcripts.Transcript.of(recording, result, name), paths[0])
    else:
        transcript = transcripts.Transcript.of(recording, result, name)
        write_text(paths[0], transcripts.TEXT_FORMATS[key](transcript))


def _write_talkers(
    recording: Recording, result: Result, paths: list[Path], progress: Progress
) -> None:
    """Both talkers at the input's level, or, if either would clip, at one lower level."""

    def blocks(mask: Array, gain: float) -> Iterator[Array]:
        for start in range(0, len(mask), _AUDIO_BLOCK_FRAMES):
            progress("Separating", start / len(mask))
            page_out(recording.samples)
            yield gain * resynthesise(recording, mask, slice(start, start + _AUDIO_BLOCK_FRAMES))

    def write(gain: float) -> float:
        return max(
            write_audio(path, blocks(mask, gain), recording.rate_hz, provenance(result))
            for path, mask in zip(paths, (result.soft_mask, result.other_mask), strict=True)
        )

    if (peak := write(1.0)) >= 1:
        write(0.99 / peak)
