"""The files that a user asks to have decoded."""

from dataclasses import replace
from pathlib import Path

from sfd_engine.audio.reading import (
    AUDIO_SUFFIXES,
    CONVERTIBLE_SUFFIXES,
    LONGEST_S,
    RawFormat,
    audio_info,
)
from sfd_engine.audio.recording import Recording
from sfd_engine.basics import Cancelled, SfdError
from sfd_engine.corpus.transcripts import read_transcripts
from sfd_engine.corpus.trees import files_under, transcript_beside
from sfd_engine.export.formats import is_exported


def audio_files(folder: Path) -> list[Path]:
    """The recordings in and below a folder, including those that will have to be converted."""
    found = files_under(folder, AUDIO_SUFFIXES + CONVERTIBLE_SUFFIXES)
    if not (paths := [path for path in found if not is_exported(path)]):
        raise SfdError(f"{folder} holds no audio files: choose another folder, or a mixture list")
    return paths


def header_duration_s(path: Path, raw: RawFormat | None = None) -> float:
    """About how much audio a file will give to decode; none if it cannot be read."""
    try:
        return min(audio_info(path, raw).duration_s, LONGEST_S)
    except SfdError:
        return 0.0


def with_transcript_beside(recording: Recording) -> Recording:
    """The recording with the `.txt` beside its file as references, unless SFD itself wrote that."""
    path = transcript_beside(recording.path) if recording.path else None
    if path is None or is_exported(path):
        return recording
    return replace(recording, references=read_transcripts(path))


def failure_message(name: Path | str, error: Exception) -> str:
    """One line for whatever stopped one file of a batch. `Cancelled` stops them all."""
    if isinstance(error, Cancelled):
        raise error
    if isinstance(error, MemoryError):
        return f"{name} needs more memory than is free: take a range with --start and --end"
    if isinstance(error, OSError):
        return f"{name} failed ({error}): check the permissions and the free space"
    if isinstance(error, SfdError):
        return str(error)
    return f"{name} failed ({type(error).__name__}: {error}): this is a fault in SFD".replace(
        "\n", " "
    )
