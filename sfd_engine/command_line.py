"""The command line that repeats an analysis."""

import os
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields
from pathlib import Path

import numpy as np

from sfd_engine.analysis import Analysis
from sfd_engine.audio.reading import RawFormat, audio_info, is_headerless, read_range
from sfd_engine.audio.recording import Recording
from sfd_engine.basics import SfdError
from sfd_engine.forced import forced_text, typed_text
from sfd_engine.methods.settings import Settings
from sfd_engine.models.profile import Profile
from sfd_engine.storage import file_sha256

_LONGEST = 8000 if os.name == "nt" else 100_000  # characters that a shell accepts


class NeedsSaving(SfdError):
    """An analysis that depends on something which is in no file."""


def command_line(analysis: Analysis, saved_as: Path | None = None) -> str:
    """An `sfd decode` command with the same result, forced labels and typed words included.

    It names the audio file and every setting if it can. If the audio or a profile was made in
    memory, or the clean sources are used, it names `saved_as`, an up-to-date saved analysis.
    """
    try:
        arguments = list(_arguments(analysis))
        if sum(map(len, arguments)) > _LONGEST:
            raise NeedsSaving("the forced labels are too many for a command")
    except NeedsSaving as error:
        if saved_as is None:
            raise NeedsSaving(f"{error}: save the analysis, and the command will use it") from error
        arguments = [str(saved_as.absolute())]
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["sfd", "decode", *arguments])


def _arguments(analysis: Analysis) -> Iterator[str]:
    yield from _input(analysis.recording)
    yield from _settings(analysis.settings)
    if analysis.forced is not None and analysis.forced.any():
        yield from ("--force", forced_text(analysis.forced))
    for talker, word in analysis.typed:
        yield from ("--type", typed_text(talker, word, analysis.recording.start_s))


def _input(recording: Recording) -> Iterator[str]:
    path = recording.path
    if path is None or not path.is_file() or file_sha256(path) != recording.sha256:
        raise NeedsSaving(f"the audio of {recording.name} is not in a file")
    yield str(path.absolute())
    # A single channel may have been the default too, and naming it gives the same samples.
    channel = int(recording.channel) if recording.channel.isdecimal() else None
    raw = _raw_format(recording, path)
    if raw:
        yield from ("--raw-rate", str(raw.rate_hz), "--byte-order", raw.byte_order)
    if channel:
        yield from ("--channel", str(channel))
    if recording.start_s:
        yield from ("--start", f"{recording.start_s:.6f}")
    end_s = recording.start_s + recording.duration_s
    if end_s < audio_info(path, raw).duration_s - 0.5 / recording.rate_hz:
        yield from ("--end", f"{end_s:.6f}")


def _raw_format(recording: Recording, path: Path) -> RawFormat | None:
    """The format in which a file without a header gives the recording's samples."""
    if is_headerless(path):
        end_s = recording.start_s + recording.duration_s
        for raw in (RawFormat(recording.rate_hz, order) for order in ("little", "big")):
            with suppress(SfdError):
                samples = read_range(path, None, recording.start_s, end_s, raw).samples
                if np.array_equal(samples, recording.samples):
                    return raw
    return None


def _settings(settings: Settings) -> Iterator[str]:
    if settings.a_priori != "none":
        raise NeedsSaving("the analysis uses the clean sources")
    target = settings.target
    yield from ("--method", settings.method)
    if settings.method != "plain":
        yield from ("--target", target if isinstance(target, str) else _profile(target))
    if settings.masker:
        yield from ("--masker", _profile(settings.masker))
    for profile, prior in settings.candidates:
        yield from ("--candidate", f"{_profile(profile)}:{prior!r}")
    if settings.swapped:
        yield "--swap"
    if settings.model:
        yield from ("--model", str(settings.model.absolute()))
    if settings.whisper:
        yield from ("--whisper", settings.whisper)
    if settings.word_count:
        yield from ("--word-count", str(settings.word_count))
    for group in (settings.fragment, settings.weighting):
        for field in fields(group):
            value, option = getattr(group, field.name), "--" + field.name.replace("_", "-")
            if value != field.default and isinstance(value, bool):
                yield option if value else option.replace("--", "--no-", 1)
            elif value != field.default:
                yield f"{option}={value}"


def _profile(profile: Profile) -> str:
    if profile.path is None or not profile.path.is_file():
        raise NeedsSaving(f"the profile of {profile.name} is not in a file")
    return str(profile.path.absolute())
