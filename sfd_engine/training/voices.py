"""Training the background, gender, speech and noise models that ship with the program."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import soxr

from sfd_engine.audio.recording import Recording
from sfd_engine.audio.room import coloured_noise, in_room, room_response
from sfd_engine.basics import Array, Progress, SfdError, no_progress
from sfd_engine.corpus.reading import read_utterance
from sfd_engine.corpus.utterance import Utterance
from sfd_engine.features.activity import active_frames
from sfd_engine.features.grid import GRID
from sfd_engine.features.scene import Scene, level_gain
from sfd_engine.features.voice import VoiceFeatures, voice_features
from sfd_engine.models.gaussians import fit_mixture
from sfd_engine.models.voices import QUIETEST_DB, Voice, Voices

_SECONDS_PER_SPEAKER = 25.0
_SPECTRUM_COMPONENTS = 128
_PITCH_COMPONENTS = 32
_NOISE_COPIES = 8


def train_voices(
    utterances: Sequence[Utterance], noises: Sequence[Recording], progress: Progress = no_progress
) -> Voices:
    """`noises` are sounds without speech. The corpus must say the gender of some speakers."""
    for gender in "fm":
        if not any(utterance.gender == gender for utterance in utterances):
            raise SfdError(f"no speaker has the gender '{gender}': add a corpus with spk2gender")
    sounds = [scene.signal for scene in map(Scene, noises) if scene.gain]
    if not sounds:
        raise SfdError("there are no noises: give a folder of recordings without speech")
    rng = np.random.default_rng(0)
    progress("Reading the corpus", 0.0)
    speech = list(_fair_share(utterances, rng))
    signals = [signal for _, signal in speech]
    progress("Training the background model", 0.1)
    background = _fit(_heard(signals))
    female, male = (
        background.adapted(_heard(signal for own, signal in speech if own == gender))
        for gender in "fm"
    )
    progress("Training the speech detector", 0.5)
    spoiled = _fit(_active(_spoiled(signal, signals, rng) for signal in signals))
    noise = _fit(_active(_other_sounds(sounds, rng)))
    return Voices(background, female, male, spoiled, noise)


def _fair_share(
    utterances: Sequence[Utterance], rng: np.random.Generator
) -> Iterator[tuple[str | None, Array]]:
    """Genders and signals, with a limit for each speaker so that none dominates."""
    seconds: defaultdict[str, float] = defaultdict(float)
    for index in rng.permutation(len(utterances)).tolist():
        utterance = utterances[index]
        if seconds[utterance.speaker] < _SECONDS_PER_SPEAKER:
            scene = Scene(read_utterance(utterance))
            seconds[utterance.speaker] += scene.recording.duration_s
            if scene.gain:
                yield utterance.gender, scene.signal


def _spoiled(signal: Array, others: Sequence[Array], rng: np.random.Generator) -> Array:
    """Speech as it may be met: higher or lower, overlapped, in a room, filtered, in noise."""
    signal = _varied(signal, rng, 0.15)
    if rng.random() < 0.4:
        signal = signal + np.resize(others[int(rng.integers(len(others)))], len(signal))
    if rng.random() < 0.3:
        response = room_response(rng, rng.uniform(0.15, 0.6), rng.uniform(-3, 10))
        signal = in_room(signal, response)
    hiss = coloured_noise(rng, len(signal), rng.uniform(0, 2))
    return signal + hiss * np.float32(10 ** (rng.uniform(-40, 0) / 20))


def _other_sounds(sounds: Sequence[Array], rng: np.random.Generator) -> Iterator[Array]:
    """The noises at many speeds, and bursts of hiss and of tones."""
    time_s = np.arange(GRID.samples(2.0)) / GRID.rate_hz
    for sound in [*sounds] * _NOISE_COPIES:
        yield _varied(sound, rng, 0.3)
        bursts = np.maximum(0, np.sin(2 * np.pi * rng.uniform(0.5, 4) * time_s))
        source = coloured_noise(rng, len(time_s), rng.uniform(0, 2))
        if rng.random() < 0.3:
            tones_hz = np.exp(rng.uniform(np.log(100), np.log(3000), (rng.integers(1, 4), 1)))
            source = 0.01 * rng.random() * source + np.sin(2 * np.pi * tones_hz * time_s).sum(
                axis=0
            )
        yield (source * bursts ** rng.uniform(0.05, 2)).astype(np.float32)


def _varied(signal: Array, rng: np.random.Generator, speed_range: float) -> Array:
    speed = np.exp(rng.uniform(-speed_range, speed_range))
    signal = soxr.resample(signal, GRID.rate_hz * speed, GRID.rate_hz)
    hz = np.fft.rfftfreq(2 * len(signal), 1 / GRID.rate_hz)
    gain = np.exp(np.interp(hz, [0, 300, 1000, 2000, 4000], rng.normal(0, 0.5, 5)))
    if rng.random() < 0.25:  # a telephone
        gain *= np.interp(hz, [150, 300, 3400, 3700], [0.01, 1, 1, 0.01])
    signal = np.fft.irfft(np.fft.rfft(signal, 2 * len(signal)) * gain)[: len(signal)]
    return (signal * level_gain(signal)).astype(np.float32)


def _heard(signals: Iterable[Array]) -> VoiceFeatures:
    return _joined([own[own.level_db > QUIETEST_DB] for own in map(voice_features, signals)])


def _active(signals: Iterable[Array]) -> VoiceFeatures:
    levelled = (voice_features(signal * np.float32(level_gain(signal))) for signal in signals)
    return _joined([own[active_frames(own.level_db)] for own in levelled])


def _joined(parts: Sequence[VoiceFeatures]) -> VoiceFeatures:
    return VoiceFeatures(
        np.concatenate([part.spectrum for part in parts]),
        np.concatenate([part.level_db for part in parts]),
    )


def _fit(features: VoiceFeatures) -> Voice:
    thinned = features[::2]  # neighbouring frames are much alike
    return Voice(
        fit_mixture(thinned.spectrum, _SPECTRUM_COMPONENTS),
        fit_mixture(thinned.pitch, _PITCH_COMPONENTS),
    )
