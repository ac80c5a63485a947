"""Which of two pitch tracks is the target, by gender, loudness or a profile."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.features.ratemap import cell_energy
from sfd_engine.fragments.pitch_tracks import Tracks
from sfd_engine.methods.likeness import Likeness
from sfd_engine.methods.result import Choice
from sfd_engine.models.profile import Profile

_MALE_BELOW_HZ, _FEMALE_ABOVE_HZ = 150.0, 170.0
_NEVER_FEMALE_HZ, _NEVER_MALE_HZ = 135.0, 190.0
_CLOSE_DB = 1.5
_MATCH, _SURE_MATCH, _CLOSE_FIT = -1.0, 1.0, 0.5  # log-likelihood ratios per voiced frame
_PITCH_SHARE_IN_MATCH = 0.25  # one sentence may lie far from a speaker's usual pitch


def gender_of(pitch_hz: float) -> str | None:
    """The word models for a voice: "m", "f", or None for the pooled ones."""
    return "m" if pitch_hz < _MALE_BELOW_HZ else "f" if pitch_hz > _FEMALE_ABOVE_HZ else None


def choose(
    target: str | Profile,
    tracks: Tracks,
    cells: Array,
    odds: Array,
    likenesses: Sequence[Likeness | None],
) -> tuple[int, Choice]:
    """The target's track, before any swap. `odds` favour the first track in each ratemap cell.

    `likenesses` are to the target's profile and to the masker's, where those are given.
    """
    centres_hz = tracks.centres_hz
    heard = ~np.isnan(centres_hz)
    if not heard.any():
        return 0, Choice("nobody speaks")
    if target in ("female", "male"):
        return _by_gender(str(target), centres_hz)
    louder, choice = _by_level(cells, odds, heard)
    own, masker = likenesses
    if own is None:
        return louder, choice
    fits, best = own.fits(tracks), own.fits(tracks, _PITCH_SHARE_IN_MATCH).max()
    if best < _MATCH:  # the louder talker is then listed as the other one
        return 1 - louder, Choice(f"no match: nobody sounds like {own.name}", no_match=True)
    leads = fits - masker.fits(tracks) if masker and heard.all() else fits
    close = bool(best < _SURE_MATCH or np.ptp(leads) < _CLOSE_FIT)
    how = f"the voice that sounds most like {own.name}"
    return int(leads.argmax()), Choice(how, close, speaker=own.name)


def after_swap(track: int, choice: Choice, swapped: bool) -> tuple[int, Choice]:
    if not swapped or choice.no_match:
        return track, choice
    return 1 - track, replace(choice, how=f"not {choice.how}", speaker=None)


def _by_gender(gender: str, centres_hz: Array) -> tuple[int, Choice]:
    female = gender == "female"
    track = int(np.nanargmax(centres_hz if female else -centres_hz))
    own_hz, other_hz = centres_hz[track], centres_hz[1 - track]
    fits = gender_of(own_hz) == gender[0]
    if not np.isnan(other_hz):
        how = f"the {'higher' if female else 'lower'} voice ({own_hz:.0f} Hz, not {other_hz:.0f})"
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
