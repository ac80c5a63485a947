"""Which of two pitch tracks is the target, by gender, loudness or a profile."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.features.grid import GRID
from sfd_engine.features.pieces import spans
from sfd_engine.features.ratemap import cell_energy, ratemap
from sfd_engine.fragments.pitch_tracks import Tracks, clean_pitch
from sfd_engine.methods.result import Choice
from sfd_engine.methods.settings import Settings
from sfd_engine.models.gaussians import Gaussians, adapt_means
from sfd_engine.models.model import Model
from sfd_engine.models.profile import Profile
from sfd_engine.search.missing_data import CELL_FLOOR, Cells, labelling_scores

_MALE_BELOW_HZ, _FEMALE_ABOVE_HZ = 150.0, 170.0
_NEVER_FEMALE_HZ, _NEVER_MALE_HZ = 135.0, 190.0
_CLOSE_DB = 1.5
_MIXTURE_GAIN = 0.75  # about the level of one talker in a mixture
_RELEVANCE = 8.0
_PITCH_SPREAD = 0.2  # octaves
_PITCH_WEIGHT = 4.0
_MATCH, _SURE_MATCH, _CLOSE_FIT = -6.0, 0.0, 0.5  # log-likelihood ratios per voiced frame
_LONGEST_PROFILE_S = 40.0
_BLOCK_FRAMES = 3000
_enrolled: WeakKeyDictionary[Profile, dict[Model, "Enrolled"]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Enrolled:
    """A profile as the pitch methods know it: a ratemap mixture and a median pitch."""

    mixture: Gaussians
    pitch_hz: float


def enrolled(profile: Profile, model: Model) -> Enrolled:
    known = _enrolled.setdefault(profile, {})
    if model not in known:
        cells = ratemap(profile.signal)
        level = np.maximum(cells * np.float32(np.cbrt(_MIXTURE_GAIN)), CELL_FLOOR)
        frames = GRID.frames(_LONGEST_PROFILE_S)
        pitch_hz = clean_pitch(profile.signal, cells[:frames])
        voiced_hz = pitch_hz[~np.isnan(pitch_hz)]
        known[model] = Enrolled(
            adapt_means(model.background, level, _RELEVANCE),
            float(np.median(voiced_hz)) if len(voiced_hz) else _MALE_BELOW_HZ,
        )
    return known[model]


def speaker_ratios(voice: Enrolled, model: Model, cells: Array, odds: Array) -> Array:
    """Frames × 2: the log-likelihood ratio of an enrolled voice to anybody's, for each track.

    `odds` are each cell's log-odds of belonging to the first track.
    """
    mixtures = Gaussians.stack([voice.mixture, model.background])
    ratios = np.empty((len(cells), 2))
    for span in spans(len(cells), _BLOCK_FRAMES, 0):
        first = Cells.of_mask(cells[span.core], probability(odds[span.core]))
        for track, seen in enumerate((first, first.complement())):
            ratios[span.core, track] = labelling_scores(mixtures, seen) @ [1, -1]
    return ratios


def probability(log_odds: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(np.asarray(log_odds, np.float32) / 2)


def pitch_fit(pitch_hz: Array, centre_hz: float) -> Array:
    """How well pitches suit a voice: a log likelihood with heavy tails, at most 0."""
    return -2.5 * np.log1p((np.log2(pitch_hz / centre_hz) / _PITCH_SPREAD) ** 2 / 4)


def gender_of(pitch_hz: float) -> str | None:
    """The word models for a voice: "m", "f", or None for the pooled ones."""
    return "m" if pitch_hz < _MALE_BELOW_HZ else "f" if pitch_hz > _FEMALE_ABOVE_HZ else None


def choose(
    tracks: Tracks,
    cells: Array,
    odds: Array,
    settings: Settings,
    ratios: Array | None,
    model: Model,
) -> tuple[int, Choice]:
    """The track that the settings name, before any swap. `ratios` are those of its profile."""
    centres_hz, target = tracks.centres_hz, settings.target
    heard = ~np.isnan(centres_hz)
    if not heard.any():
        return 0, Choice("nobody speaks")
    if target in ("female", "male"):
        return _by_gender(str(target), centres_hz)
    louder, choice = _by_level(cells, odds, heard)
    if not isinstance(target, Profile) or ratios is None:
        return louder, choice
    fit = ratios + _PITCH_WEIGHT * pitch_fit(centres_hz, enrolled(target, model).pitch_hz)
    fits = np.array(
        [fit[own, i].mean() if own.any() else -np.inf for i, own in enumerate(tracks.voiced.T)]
    )
    if fits.max() < _MATCH:  # the louder talker is then listed as the other one
        return 1 - louder, Choice(f"no match: nobody sounds like {target.name}", no_match=True)
    close = bool(fits.max() < _SURE_MATCH or np.ptp(fits) < _CLOSE_FIT)
    how = f"the voice that sounds most like {target.name}"
    return int(fits.argmax()), Choice(how, close, speaker=target.name)


def after_swap(track: int, choice: Choice, settings: Settings) -> tuple[int, Choice]:
    if not settings.swapped or choice.no_match:
        return track, choice
    return 1 - track, replace(choice, how=f"not {choice.how}", speaker=None)


def _by_gender(gender: str, centres_hz: Array) -> tuple[int, Choice]:
    female = gender == "female"
    track = int(np.nanargmax(centres_hz if female else -centres_hz))
    own_hz, other_hz = centres_hz[track], centres_hz[1 - track]
    fits = gender_of(own_hz) == gender[0]
    if not np.isnan(other_hz):
        how = f"the {'higher' if female else 'lower'} voice, at {own_hz:.0f} Hz against {other_hz:.0f}"
        return track, Choice(how, not fits or gender_of(other_hz) == gender[0])
    if own_hz < _NEVER_FEMALE_HZ if female else own_hz > _NEVER_MALE_HZ:
        how = f"no match: the only voice, at {own_hz:.0f} Hz, does not sound {gender}"
        return 1 - track, Choice(how, no_match=True)
    return track, Choice(f"the only voice, at {own_hz:.0f} Hz", not fits)


def _by_level(cells: Array, odds: Array, heard: Array) -> tuple[int, Choice]:
    if not heard.all():
        return int(heard.argmax()), Choice("the only voice")
    energy = cell_energy(cells)
    first, second = (energy.sum(where=own, dtype=float) + 1e-9 for own in (odds > 0, odds < 0))
    lead_db = 10 * np.log10(first / second)
    how = f"the louder voice, by {abs(lead_db):.1f} dB"
    return int(lead_db < 0), Choice(how, bool(abs(lead_db) < _CLOSE_DB))
