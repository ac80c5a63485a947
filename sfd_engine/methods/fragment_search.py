"""What `fragment` and `tracked` share: from their evidence and the forced cells to the words."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from sfd_engine.basics import Array, Progress
from sfd_engine.features.grid import GRID
from sfd_engine.features.scene import Scene
from sfd_engine.features.voice import voice_features
from sfd_engine.fragments.inharmonic import group_onsets, watershed_fragments
from sfd_engine.fragments.numbering import joined, region_sums, renumbered
from sfd_engine.fragments.pitch_tracks import Tracks, a_priori_tracks, estimated_tracks
from sfd_engine.methods.likeness import Likeness, likeness
from sfd_engine.methods.method import Method, Piece, Plan
from sfd_engine.methods.result import FREE, TARGET, Choice, Layers, Talker, Word
from sfd_engine.methods.settings import Settings
from sfd_engine.methods.soft_decoding import CellDecoder
from sfd_engine.methods.voice_choice import after_swap, choose, gender_of
from sfd_engine.models.hmm import WordModels
from sfd_engine.models.model import load_model
from sfd_engine.models.profile import Profile
from sfd_engine.models.speech import near_speech
from sfd_engine.search.bounding import merge_to_bound
from sfd_engine.search.cell_scores import IGNORED
from sfd_engine.search.missing_data import Cells

MOST_ALIVE = 7
_MERGED = f"small fragments were merged, so that the search meets at most {MOST_ALIVE} at a time"
_LEAST_VOICED_CELLS = 10
_DOUBT_IN_SURE_WORDS = 0.25


@dataclass(frozen=True, eq=False)
class Evidence:
    """What a method found before the search, which labels the fragments 1 to `searched`.

    In their cells, `presence` is the probability that the cell follows its fragment's label.
    In all others it is the probability that the cell is the target's. `voiced` marks the cells
    that can vouch for a word. `unsure` is the chance that each fragment is mislabelled.
    The first `apart` fragments are never merged. `models` are the target's and the other's.
    """

    fragments: Array
    searched: int
    presence: Array
    voiced: Array
    unsure: Array | float
    models: tuple[WordModels, WordModels]
    choice: Choice
    layers: Layers
    apart: int = 0


class FragmentSearch(Method):
    def __init__(self, scene: Scene, settings: Settings, progress: Progress) -> None:
        self._scene, self._settings = scene, settings
        self._model = load_model(settings.model)
        self.model_hash, self.vocabulary = self._model.hash, self._model.vocabulary
        self._speech = near_speech(voice_features(scene.signal))
        if settings.a_priori == "mask":
            found = self._a_priori_mask()
        else:
            found = self._find(self._tracks(progress), progress)
        self._evidence, self.fragments = found, found.fragments
        self._decoders = [CellDecoder(models, settings.fragment.alpha) for models in found.models]
        mass = region_sums(found.fragments, scene.ratemap)
        times_s = GRID.times_s(scene.frame_count)[:, None]
        self._centres_s = region_sums(found.fragments, scene.ratemap, times_s) / (mass + 1e-9)
        self._doubt = mass * found.unsure

    @abstractmethod
    def _find(self, tracks: Tracks, progress: Progress) -> Evidence: ...

    def _priors(self, frames: slice, cells: Cells, numbers: Array, forced: Array) -> Array | None:
        """Log scores for the rows of a piece's lattice, whose fragments have these `numbers`."""
        return None

    def plan(self, forced: Array) -> Plan:
        return Plan((forced,), self._evidence.choice, self._evidence.layers, self._doubt)

    def decode_piece(self, frames: slice, cues: tuple[Array, ...]) -> Piece:
        (forced,), evidence, settings = cues, self._evidence, self._settings
        cells, numbers, merged = self._cells(frames, forced)
        voiced = evidence.voiced[frames] | (forced != FREE)
        words: tuple[Word, ...] = ()
        labels = np.zeros(len(numbers), bool)
        if (voiced & (cells.if_target > 0.5)).any():
            priors = self._priors(frames, cells, numbers, forced)
            words, labels = self._decoders[0].decode(cells, settings.word_count, priors)
        own, others = cells.presence(labels), cells.complement().presence(labels)
        owned = (evidence.fragments[frames] > 0) | (own == 0) | (own == 1)
        mask, other_mask = (np.where(owned, p, 0).astype(np.float16) for p in (own, others))
        if evidence.choice.no_match:
            words, mask = (), (forced == TARGET).astype(np.float16)
        elif not settings.word_count:
            words = _vouched(words, voiced & (mask > 0.5))
        other_words: tuple[Word, ...] = ()
        if (others_voiced := voiced & (other_mask > 0.5)).any():
            other_words = self._decoders[1].decode(Cells.of_mask(cells.values, others))[0]
        timelines = (words, _vouched(other_words, others_voiced))
        return Piece(timelines, mask, other_mask, (_MERGED,) if merged else ())

    def doubt(self, plan: Plan, talkers: tuple[Talker, ...]) -> Array | None:
        """A fragment matters more under a doubtful word of the target."""
        words = talkers[0].timeline if talkers else ()
        edges = [time_s for word in words for time_s in (word.start_s, word.end_s)]
        unsure = np.zeros(len(edges) + 1)
        unsure[1::2] = [1 - word.confidence for word in words]
        return self._doubt * (
            _DOUBT_IN_SURE_WORDS + unsure[np.searchsorted(edges, self._centres_s)]
        )

    def _cells(self, frames: slice, forced: Array) -> tuple[Cells, Array, bool]:
        """A piece's cells, each lattice fragment's number in the evidence, and if any merged."""
        evidence, values = self._evidence, self._scene.ratemap[frames]
        numbers = evidence.fragments[frames]
        searched = (numbers > 0) & (numbers <= evidence.searched) & (forced == FREE)
        local = renumbered(numbers * searched) - 1
        present = np.unique(numbers[searched])
        apart = int(np.searchsorted(present, evidence.apart, "right"))
        hosts = merge_to_bound(local, values**3, MOST_ALIVE, apart)
        kept, hosts = np.unique(hosts, return_inverse=True)
        presence = np.where(forced == FREE, evidence.presence[frames], forced == TARGET)
        presence = presence.astype(np.float32)
        if_background = np.where(searched, 1 - presence, presence)
        cells = Cells(values, np.append(hosts, -1)[local], presence, if_background)
        return cells, present[kept], len(kept) < len(present)

    def _tracks(self, progress: Progress) -> Tracks:
        if self._settings.a_priori == "pitch":
            return a_priori_tracks(self._scene, progress)
        threshold = self._settings.fragment.pitch_threshold
        return estimated_tracks(self._scene, threshold, progress).only(self._speech)

    def _inharmonic(
        self, harmonic: Array, pitch_hz: Array, progress: Progress
    ) -> tuple[Array, np.float16, Layers]:
        """The inharmonic fragments, the presence of a cell in no fragment, and all the layers."""
        settings = self._settings.fragment
        region = (harmonic == 0) & self._speech[:, None] & (not settings.harmonic_only)
        depth_db = settings.watershed_depth_db
        regions = watershed_fragments(self._scene.ratemap, region, depth_db, progress)
        groups = group_onsets(regions) if settings.onset_grouping else regions
        rest = np.float16(IGNORED if settings.harmonic_only else 0.5)
        return groups, rest, Layers(harmonic, regions, groups, pitch_hz)

    def _choose(self, tracks: Tracks, odds: Array) -> tuple[int, Choice, list[Likeness | None]]:
        """The target's track, and the tracks' likeness to the target's and masker's profiles."""
        settings, cells = self._settings, self._scene.ratemap
        track, choice = 0, Choice("the a priori pitch")
        likenesses: list[Likeness | None] = [None, None]
        if settings.a_priori == "none":
            for side, talker in enumerate((settings.target, settings.masker)):
                if isinstance(talker, Profile):
                    likenesses[side] = likeness(talker, self._model, cells, odds)
            track, choice = choose(settings.target, tracks, cells, odds, likenesses)
        return *after_swap(track, choice, settings.swapped), likenesses

    def _word_models(self, centres_hz: Array, no_match: bool) -> tuple[WordModels, WordModels]:
        """The models of the target and of the other talker, whose pitches these are."""
        settings, models = self._settings, []
        talkers = [settings.target, settings.masker][:: -1 if settings.swapped else 1]
        for talker, hz in zip([None, None] if no_match else talkers, centres_hz, strict=True):
            gender = talker[0] if talker in ("female", "male") else gender_of(hz)
            models.append(self._adapted(self._model.ratemap_models(gender), talker))
        return models[0], models[1]

    def _adapted(self, models: WordModels, talker: str | Profile | None) -> WordModels:
        return models

    def _a_priori_mask(self) -> Evidence:
        scene, depth_db = self._scene, self._settings.fragment.watershed_depth_db
        source, choice = after_swap(0, Choice("the a priori mask"), self._settings.swapped)
        mask = scene.a_priori_mask(source)
        own, others = (watershed_fragments(scene.ratemap, part, depth_db) for part in (mask, ~mask))
        models = self._word_models(np.full(2, np.nan), no_match=False)
        fragments = joined(own, others)
        return Evidence(fragments, 0, mask, fragments > 0, 0.0, models, choice, Layers())


def _vouched(words: tuple[Word, ...], voiced: Array) -> tuple[Word, ...]:
    """The words that hold voiced cells of their talker. Any other is made of masked cells alone."""
    return tuple(
        word
        for word in words
        if voiced[GRID.frames(word.start_s) : GRID.frames(word.end_s)].sum() >= _LEAST_VOICED_CELLS
    )
