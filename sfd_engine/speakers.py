"""Enrolling a voice, and the `.speaker` file that keeps it."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from sfd_engine.audio.recording import Recording
from sfd_engine.basics import SfdError
from sfd_engine.features.activity import active_frames, widened
from sfd_engine.features.grid import GRID
from sfd_engine.features.scene import Scene, level_gain
from sfd_engine.features.voice import voice_features
from sfd_engine.models.profile import Profile
from sfd_engine.models.speech import near_speech
from sfd_engine.storage import read_archive, unpacking, write_archive

LEAST_SPEECH_S = 2.0
ENOUGH_SPEECH_S = 10.0
_LONGEST_S = 120.0
_MARGIN_FRAMES = 10
_KIND, _VERSION = "speaker profile", 1


def enroll(recordings: Iterable[Recording], name: str) -> Profile:
    """A profile of the one person who speaks in some recordings, whatever they say.

    Long pauses are dropped. Of much speech, two minutes are kept, drawn from all of it.
    """
    parts, sources, speech_s = [], [], 0.0
    for recording in recordings:
        sources.append(str(recording.path or recording.name))
        if len(recording.samples) < recording.rate_hz * GRID.hop_s:
            continue
        scene = Scene(recording)
        features = voice_features(scene.signal)
        speech = active_frames(features.level_db) & near_speech(features)
        speech_s += GRID.seconds(speech.sum())
        kept = np.repeat(widened(speech, _MARGIN_FRAMES), GRID.hop)
        parts.append(scene.signal[kept[: len(scene.signal)]])
    if speech_s < LEAST_SPEECH_S:
        where = sources[0] if len(sources) == 1 else f"the {len(sources)} recordings of {name}"
        raise SfdError(
            f"{where}: found {np.floor(speech_s * 10) / 10:.1f} s of speech, but a profile needs "
            f"at least {LEAST_SPEECH_S:g} s, and {ENOUGH_SPEECH_S:g} s is better: "
            "add more recordings of this person speaking alone"
        )
    signal = np.concatenate(parts)
    if len(signal) > GRID.samples(_LONGEST_S):
        seconds = np.array_split(signal, len(signal) // GRID.rate_hz)
        picked = np.linspace(0, len(seconds) - 1, int(_LONGEST_S)).astype(int)
        signal = np.concatenate([seconds[index] for index in picked])
    return Profile(name, signal * np.float32(level_gain(signal)))


def save_profile(profile: Profile, path: Path | str) -> None:
    metadata = {"name": profile.name, "rate_hz": GRID.rate_hz}
    write_archive(path, _KIND, _VERSION, metadata, {"signal": profile.signal})


def load_profile(path: Path | str) -> Profile:
    metadata, arrays = read_archive(path, _KIND, _VERSION)
    with unpacking(path, _KIND):
        signal = arrays["signal"].astype(np.float32)
        if signal.ndim != 1 or not np.isfinite(signal).all() or not level_gain(signal):
            raise ValueError("no speech")
        return Profile(str(metadata["name"]), signal, Path(path))
