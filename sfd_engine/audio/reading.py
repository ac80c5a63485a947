"""Reading audio files."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import soxr

from sfd_engine.audio.channels import safe_channels
from sfd_engine.audio.paging import on_disk
from sfd_engine.audio.recording import Recording
from sfd_engine.basics import Array, Progress, SfdError, no_progress
from sfd_engine.features.grid import GRID
from sfd_engine.storage import file_sha256, native_name, reading

AUDIO_SUFFIXES = (
    *(".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aif", ".aiff", ".aifc"),
    *(".sph", ".nist", ".wv1", ".wv2", ".au", ".caf", ".w64", ".08"),
)
RAW_SUFFIXES = (".raw", ".pcm")
CONVERTIBLE_SUFFIXES = (
    *(".m4a", ".aac", ".wma", ".amr", ".3gp", ".wv", ".shn"),
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".wmv", ".mpg", ".mpeg"),
)
LONGEST_S = 7200.0
_SHORTEST_S = 0.05
_MP3_TAIL_BYTES = 4096
_SAMPLES_IN_MEMORY = 1 << 24
_BLOCK = 1 << 18
_NO_LENGTH = 2**63 - 1  # in the header of a file that was written as a stream
_SIGNATURES = (
    b"RIFF",
    b"riff",
    b"RF64",
    b"fLaC",
    b"OggS",
    b"FORM",
    b"NIST",
    b".snd",
    b"caff",
    b"ID3",
)
# An hour at studio rates would take gigabytes, and nothing above this rate's band is audible.
_LONG_FILE_RATE_HZ = 48000
_LONG_FILE_SAMPLES = 3600 * _LONG_FILE_RATE_HZ


class TooLong(SfdError):
    """A file that can only be read a range at a time. `audio_info` gives its duration."""


class NeedsRawFormat(SfdError):
    """A file without a header. If it is raw audio, it can be read with a `RawFormat`."""


@dataclass(frozen=True)
class RawFormat:
    """How to read mono 16-bit samples that have no header."""

    rate_hz: int
    byte_order: str = "little"

    def __post_init__(self) -> None:
        if self.rate_hz < 1000 or self.byte_order not in ("little", "big"):
            raise SfdError("raw audio needs a rate in Hz, and a byte order of little or big")


@dataclass(frozen=True)
class AudioInfo:
    duration_s: float
    rate_hz: int
    channels: int


class _Sound(soundfile.SoundFile):
    """A file that is read straight through.

    Left to itself the library seeks after every read, which garbles the next frames of an MP3.
    """

    def seekable(self) -> bool:
        return False

    def skip(self, count: int) -> int:
        """Pass over samples at the start, and return how many there were."""
        if count and super().seekable() and self.format != "MP3" and self.frames != _NO_LENGTH:
            return self.seek(count)
        done = 0
        while done < count and (size := len(self.read(min(_BLOCK, count - done), "float32"))):
            done += size
        return done


def audio_info(path: Path | str, raw: RawFormat | None = None) -> AudioInfo:
    """What the header says."""
    with _opened(Path(path), raw) as sound:
        frames = sound.skip(_NO_LENGTH) if sound.frames == _NO_LENGTH else sound.frames
        if sound.format == "MP3" and frames:
            _check_mp3_length(Path(path))
        return AudioInfo(frames / sound.samplerate, sound.samplerate, sound.channels)


def _check_mp3_length(path: Path) -> None:
    """Refuse an MP3 that goes on after the length in its header, where the library would stop."""
    with path.open("rb") as stream, _Sound(stream) as sound:
        with suppress(soundfile.SoundFileError):  # one that ends sooner is read as far as it goes
            sound.seek(sound.frames - 1)
        rest = stream.read()
    if len(rest) > max(_MP3_TAIL_BYTES, path.stat().st_size / 100) and b"APETAGEX" not in rest:
        raise SfdError(
            f"{path} is an MP3 of no stated length: convert it with: {_conversion(path)}"
        )


def read_recording(
    path: Path | str,
    channel: int | None = None,
    start_s: float = 0.0,
    end_s: float | None = None,
    raw: RawFormat | None = None,
    progress: Progress = no_progress,
) -> Recording:
    """Read a file, or a range of it. `channel` counts from 1.

    Without a `channel`, all are averaged but those that are silent or would cancel
    another. `raw` applies only to a file that has no header.
    """
    recording = read_range(Path(path), channel, start_s, end_s, raw, progress)
    return replace(recording, sha256=file_sha256(Path(path)))


def read_range(
    path: Path,
    channel: int | None = None,
    start_s: float = 0.0,
    end_s: float | None = None,
    raw: RawFormat | None = None,
    progress: Progress = no_progress,
) -> Recording:
    """`read_recording` without the file's hash, whose cost does not shrink with the range."""
    start, count = _range(path, audio_info(path, raw), start_s, end_s)
    with _opened(path, raw) as sound:
        if channel is not None and not 1 <= channel <= sound.channels:
            raise SfdError(f"{path} has no channel {channel}: choose 1 to {sound.channels}")
        chosen = [(channel or 1) - 1]
        if channel is None and sound.channels > 1:
            blocks = _blocks(path, sound, start, count, progress)
            chosen = safe_channels(blocks, sound.samplerate, sound.channels)
    with _opened(path, raw) as sound:
        rate_hz = sound.samplerate
        mono: Iterator[Array]
        mono = (b[:, chosen].mean(axis=1) for b in _blocks(path, sound, start, count, progress))
        if count > _LONG_FILE_SAMPLES and rate_hz > _LONG_FILE_RATE_HZ:
            rate_hz = _LONG_FILE_RATE_HZ
            mono = _resampled(mono, sound.samplerate, rate_hz)
        long = count > _SAMPLES_IN_MEMORY
        samples = on_disk(mono) if long else np.concatenate([np.zeros(0, np.float32), *mono])
        if len(samples) < _SHORTEST_S * rate_hz:
            raise SfdError(
                f"{path} gives only {1000 * len(samples) / rate_hz:.0f} ms of audio, "
                "too little for a word: choose a longer recording or range"
            )
        used = "+".join(str(c + 1) for c in chosen) if sound.channels > 1 else "mono"
        return Recording(
            samples, rate_hz, path.stem, path.absolute(), used, start_s=start / sound.samplerate
        )


def is_headerless(path: Path) -> bool:
    """Whether a `RawFormat`, if one is given, applies to a file."""
    suffix = path.suffix.lower()
    return not _head(path).startswith(_SIGNATURES) and suffix not in (".mp3", *CONVERTIBLE_SUFFIXES)


def _head(path: Path) -> bytes:
    if path.is_fifo() or path.is_char_device():
        raise SfdError(f"{path} is a pipe or a device: save its audio to a file first")
    with reading(path), path.open("rb") as stream:
        return stream.read(1024)


@contextmanager
def _opened(path: Path, raw: RawFormat | None) -> Iterator[_Sound]:
    head, suffix = _head(path), path.suffix.lower()
    if not head:
        raise SfdError(f"{path} is empty: record or copy it again")
    layout: dict[str, Any] = {}
    if is_headerless(path):
        raw = raw or (RawFormat(8000, "big") if suffix == ".08" else None)
        if raw:
            layout = {"format": "RAW", "subtype": "PCM_16", "channels": 1}
            layout |= {"samplerate": raw.rate_hz, "endian": raw.byte_order}
        elif suffix in RAW_SUFFIXES:
            raise NeedsRawFormat(
                f"{path} has no header: give its rate and byte order (--raw-rate, --byte-order)"
            )
    try:
        sound = _Sound(native_name(path), **layout)
    except soundfile.SoundFileError as error:
        raise _refusal(path, head) from error
    with sound:
        try:
            yield sound
        except soundfile.SoundFileError as error:
            raise _damaged(path) from error


def _conversion(path: Path) -> str:
    output = path.with_name(f"{path.stem}-converted.wav")
    return shlex.join(["ffmpeg", "-i", str(path), "-vn", str(output)])


def _damaged(path: Path) -> SfdError:
    return SfdError(
        f"{path} is damaged or cut short: copy it again, or save what is left with: "
        + _conversion(path)
    )


def _refusal(path: Path, head: bytes) -> SfdError:
    if head.startswith(b"NIST") and b"shorten" in head:
        cause = "is Shorten-compressed SPHERE"
    elif path.suffix.lower() in CONVERTIBLE_SUFFIXES or head[4:8] == b"ftyp":
        cause = "is video, or audio in a format that SFD does not read"
    elif head.startswith(_SIGNATURES):
        cause = "is damaged, or has an encoding that SFD does not read"
    else:
        return NeedsRawFormat(
            f"{path} is not an audio file: use WAV, FLAC, Ogg, MP3, AIFF or SPHERE, "
            "or give the rate of raw audio (--raw-rate)"
        )
    return SfdError(f"{path} {cause}: convert it with: {_conversion(path)}")


def _range(path: Path, info: AudioInfo, start_s: float, end_s: float | None) -> tuple[int, int]:
    """The first sample to read, and how many."""
    rate_hz, duration_s = info.rate_hz, info.duration_s
    if not duration_s:
        raise SfdError(f"{path} is empty: record or copy it again")
    stop_s = duration_s if end_s is None else min(end_s, duration_s)
    if not 0 <= start_s < stop_s:
        raise SfdError(
            f"{path} has nothing from {start_s:g} s to {stop_s if end_s is None else end_s:g} s: "
            f"choose a range within its {duration_s:.2f} s"
        )
    if stop_s - start_s > LONGEST_S:
        raise TooLong(
            f"{path} lasts {duration_s / 60:.0f} minutes, and at most {LONGEST_S / 60:.0f} are "
            f"read at once: take a range (--start 0 --end {LONGEST_S:.0f})"
        )
    start = GRID.samples(start_s, rate_hz)
    return start, GRID.samples(stop_s, rate_hz) - start


def _blocks(
    path: Path, sound: _Sound, start: int, count: int, progress: Progress
) -> Iterator[Array]:
    sound.skip(start)
    for done in range(0, count, _BLOCK):
        progress("Reading", done / count)
        block = sound.read(min(_BLOCK, count - done), "float32", always_2d=True)
        if not len(block):
            return
        if not np.isfinite(block).all():
            raise SfdError(
                f"{path} holds samples that are not numbers (NaN or infinite): "
                "export it again from its source"
            )
        yield block


def _resampled(blocks: Iterator[Array], from_hz: int, to_hz: int) -> Iterator[Array]:
    stream = soxr.ResampleStream(from_hz, to_hz, 1)
    yield from map(stream.resample_chunk, blocks)
    yield stream.resample_chunk(np.zeros(0, np.float32), last=True)
