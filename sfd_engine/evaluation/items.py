"""What an evaluation runs on: rows of a mixture list, or files. Both are rendered on demand."""

import zlib
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TypeAlias

import numpy as np

from sfd_engine.audio.mixing import energy, mix, resampled
from sfd_engine.audio.reading import read_recording
from sfd_engine.audio.recording import Recording
from sfd_engine.audio.room import coloured_noise, room_response
from sfd_engine.basics import SfdError
from sfd_engine.corpus.lists import MixtureList, Pair, gender_pairing, read_list
from sfd_engine.corpus.reading import read_speech, read_utterance
from sfd_engine.corpus.utterance import Utterance
from sfd_engine.evaluation.condition import Condition
from sfd_engine.features.grid import GRID
from sfd_engine.inputs import audio_files, header_duration_s, with_transcript_beside
from sfd_engine.methods.settings import Settings
from sfd_engine.models.profile import Profile
from sfd_engine.speakers import enroll

_TYPICAL_ROW_S = 3.0


@dataclass(frozen=True)
class FileItem:
    """An audio file. A `.txt` beside it, with a line for each talker, is its reference."""

    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def duration_s(self) -> float:
        return header_duration_s(self.path)

    def load(self, settings: Settings) -> tuple[Recording, Settings]:
        return with_transcript_beside(read_recording(self.path)), settings


@dataclass(frozen=True)
class MixtureItem:
    """A row of a list, with the cue that names its target and the speech to enrol from."""

    pair: Pair
    condition: Condition
    cue: str
    enrolment: tuple[Utterance, ...] = ()
    masker_enrolment: tuple[Utterance, ...] = ()
    duration_s = _TYPICAL_ROW_S

    @property
    def name(self) -> str:
        return self.pair.name

    def load(self, settings: Settings) -> tuple[Recording, Settings]:
        """The mixture, with its sources and references, and the settings that name its target."""
        return _render(self.pair, self.condition), self._cued(settings)

    def _cued(self, settings: Settings) -> Settings:
        settings = replace(settings, target="louder", masker=None, swapped=False, candidates=())
        if settings.method == "plain":
            return settings
        if self.cue == "louder":
            return replace(settings, swapped=self.pair.tir_db < 0 and not self.condition.alone)
        if self.cue == "gender":
            if not self.pair.target.gender:
                raise SfdError(f"{self.pair.target.id} has no gender: add it to spk2gender")
            return replace(settings, target="female" if self.pair.target.gender == "f" else "male")
        masker = _profile(self.masker_enrolment) if self.condition.enrol_masker else None
        return replace(settings, target=_profile(self.enrolment), masker=masker)


Item: TypeAlias = FileItem | MixtureItem


def read_items(
    path: Path | str, condition: Condition | None = None, corpus: Path | str | None = None
) -> list[Item]:
    """The rows of a mixture list, or the audio files in and below a folder."""
    path, condition = Path(path), condition or Condition()
    if path.is_dir():
        return [FileItem(file) for file in audio_files(path)]
    mixtures = read_list(path, corpus)
    return [_item(mixtures, pair, condition) for pair in mixtures.pairs]


def _item(mixtures: MixtureList, pair: Pair, condition: Condition) -> MixtureItem:
    cue = condition.cue
    speaker = _absent_speaker(mixtures, pair) if cue == "absent" else pair.target.speaker
    enrolment = mixtures.enrolment(speaker, pair)
    if cue == "auto":
        by_gender = gender_pairing(pair.target, pair.masker) == "cross"
        by_profile = enrolment and (condition.enrol_masker or not by_gender)
        cue = "profile" if by_profile else "gender" if by_gender else "louder"
    return MixtureItem(
        pair, condition, cue, enrolment, mixtures.enrolment(pair.masker.speaker, pair)
    )


def _generator(pair: Pair) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(pair.name.encode()))


def _absent_speaker(mixtures: MixtureList, pair: Pair) -> str:
    """Somebody who is not in the mixture, and has the target's gender if anybody does."""
    absent = sorted(mixtures.speakers.keys() - {pair.target.speaker, pair.masker.speaker})
    if not absent:
        raise SfdError(f"{mixtures.path}: an absent speaker needs a corpus of three or more")
    alike = [name for name in absent if mixtures.speakers[name][0].gender == pair.target.gender]
    return str(_generator(pair).choice(alike or absent))


@lru_cache(maxsize=64)
def _profile(utterances: tuple[Utterance, ...]) -> Profile:
    if not utterances:
        raise SfdError("a speaker has nothing to enrol from: add utterances, or use --cue louder")
    return enroll([read_utterance(u) for u in utterances], utterances[0].speaker)


def _render(pair: Pair, condition: Condition) -> Recording:
    target, masker = read_speech(pair.target), read_speech(pair.masker)
    rng = _generator(pair)
    if condition.rt60_s or condition.noise_db is not None:
        target, masker = (_in_room(talker, rng, condition.rt60_s) for talker in (target, masker))
    recording = target if condition.alone else mix(target, masker, pair.tir_db)
    samples = recording.samples
    if condition.noise_db is not None:
        rms = np.sqrt(energy(samples) / len(samples)) * 10 ** (-condition.noise_db / 20)
        samples = samples + np.float32(rms) * coloured_noise(rng, len(samples))
    name = recording.name.replace("/", "_")
    return replace(recording, samples=samples, name=name, path=None, start_s=0.0)


def _in_room(talker: Recording, rng: np.random.Generator, rt60_s: float) -> Recording:
    samples = resampled(talker.samples, talker.rate_hz, GRID.rate_hz)
    if rt60_s:
        samples = np.convolve(samples, room_response(rng, rt60_s))
    return replace(talker, samples=samples, rate_hz=GRID.rate_hz)
