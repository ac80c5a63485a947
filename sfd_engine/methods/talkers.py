"""Which group is whose: Coy and Barker's search over labels, on Heck and Mao's speaker evidence.

A sign of +1 gives a group's first stream to the target, and -1 its second.
"""

from dataclasses import dataclass

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.fragments.groups import Groups, by_talker
from sfd_engine.methods.enrolled import ProfileFit
from sfd_engine.methods.result import Choice
from sfd_engine.methods.settings import Settings
from sfd_engine.models.embeddings import unit
from sfd_engine.search.chain import chain_score, label_chain

_VOICE_WEIGHT = 1.6  # log-odds per unit of audibility and of cosine
_SAME_VOICE = 0.14  # the cosine at which a group is as likely to be another voice
_MATCH, _SURE_MATCH = 0.32, 0.45  # similarities of a whole talker to a profile
_CLOSE_FIT = 0.08
_CLOSE_DB = 1.5
_ROUNDS = 4
_PRESENT_MASS, _PRESENT_SHARE = 1.1, 0.004  # a stream that owns less than either is no talker
_LEAST_MASS = 1.0
_CERTAIN = 1e6


@dataclass(frozen=True, eq=False)
class Assignment:
    """The signs before any click, and the log-odds for each group that the voices gave.

    `firm` says that the user named the target, and that one talker clearly fits. `alone` says
    that there is one talker, and that the signs hold once the first stream has all the speech.
    """

    signs: Array
    odds: Array
    choice: Choice
    firm: bool
    alone: bool = False

    @classmethod
    def fixed(cls, groups: Groups, sign: int, choice: Choice, alone: bool = False) -> "Assignment":
        """One sign for all groups, which no click can change for some of them alone."""
        signs = np.full(len(groups.edges) - 1, sign)
        return cls(signs, _CERTAIN * signs, choice, True, alone)


def _keep_whole(groups: Groups, enrolled: Array) -> tuple[Array, Array]:
    """The signs under which each talker sounds most like one voice, and the odds behind them.

    The two voices are learned from the recording: each group is scored against all the others,
    the chain is searched, and the two steps repeat. The starts are the cuts' costs alone,
    the profiles' odds, and the main axis of the voices.
    """
    heard = unit(groups.voices) * groups.masses[..., None]
    voices, masses = heard[0] - heard[1], groups.masses[0] - groups.masses[1]
    own = (voices**2).sum(1) - _SAME_VOICE * masses**2
    scale = 2 * _VOICE_WEIGHT / max(groups.masses.sum(), _LEAST_MASS)

    def fit(signs: Array) -> Array:
        alike = voices @ (signs @ voices) - _SAME_VOICE * masses * (signs @ masses)
        return scale * (alike - signs * own)

    def total(signs: Array) -> float:
        return chain_score(signs, enrolled + fit(signs) / 2, groups.holds)

    axis = np.linalg.svd(voices, full_matrices=False)[2][0]
    tried = [
        label_chain(odds, groups.holds).signs for odds in (0 * masses, enrolled, voices @ axis)
    ]
    for signs in tried[:3]:
        signs = signs if signs @ enrolled >= 0 else -signs
        tried.append(signs)
        for _ in range(_ROUNDS):
            tried.append(label_chain(enrolled + fit(tried[-1]), groups.holds).signs)
            if np.array_equal(tried[-1], tried[-2]):
                break
    best = max(tried, key=total)
    return best, enrolled + fit(best)


def assign(
    groups: Groups,
    settings: Settings,
    female: Array,
    target: ProfileFit | None = None,
    masker: ProfileFit | None = None,
) -> Assignment:
    """Keep each talker whole, and make the one that the settings ask for the target."""
    enrolled = np.zeros(len(groups.edges) - 1)
    for fit, side in ((target, 1), (masker, -1)):
        if fit:
            enrolled += side * fit.odds()
    signs, odds = _keep_whole(groups, enrolled)
    owned = by_talker(groups.owned, signs)
    present = owned >= min(owned.max(), max(_PRESENT_MASS, _PRESENT_SHARE * owned.sum()))
    level_db = 10 * np.log10(by_talker(groups.energies, signs) + 1e-9)
    if target:
        fits = np.where(present, target.similarities(signs), -np.inf)
        # Steered by the profile, the search would gather whatever fits it, even of a stranger.
        unsteered = _keep_whole(groups, 0 * enrolled)[0] if present.all() else signs
        best = float(np.where(present, target.similarities(unsteered), -np.inf).max())
        first, choice = _by_profile(target.name, fits, best, level_db)
    elif settings.target == "louder":
        first, choice = _by_level(level_db, present)
    else:
        fits = unit(by_talker(groups.voices, signs)) @ female
        first, choice = _by_gender(str(settings.target), fits, present)
    if settings.swapped:
        first = not first
        choice = Choice(f"swapped by the user from {choice.how}", choice.close_call)
    if not present.all():
        return Assignment.fixed(groups, 1 if first == present[0] else -1, choice, alone=True)
    turn = 1 if first else -1
    firm = settings.target != "louder" and not (choice.close_call or choice.no_match)
    return Assignment(turn * signs, turn * odds, choice, firm)


def _by_level(level_db: Array, present: Array) -> tuple[bool, Choice]:
    lead_db = float(level_db[0] - level_db[1])
    if not present.all():
        return bool(present[0]), Choice("the only talker")
    how = f"the louder talker, by {abs(lead_db):.1f} dB"
    return lead_db >= 0, Choice(how, abs(lead_db) < _CLOSE_DB)


def _by_gender(gender: str, femaleness: Array, present: Array) -> tuple[bool, Choice]:
    fits = np.where(present, femaleness if gender == "female" else -femaleness, -np.inf)
    how = f"the talker who sounds more {gender}" if present.all() else "the only talker"
    return bool(fits[0] >= fits[1]), Choice(how, not fits.max() > 0 > fits.min())


def _by_profile(name: str, fits: Array, best: float, level_db: Array) -> tuple[bool, Choice]:
    if best < _MATCH:  # the louder talker is then listed as the other one
        how = f"no match: neither talker sounds like {name} (similarity {best:.2f})"
        return bool(level_db[0] < level_db[1]), Choice(how, no_match=True)
    close = best < _SURE_MATCH or float(np.ptp(fits)) < _CLOSE_FIT
    how = f"the talker who sounds most like {name} (similarity {best:.2f})"
    return bool(fits[0] >= fits[1]), Choice(how, close, speaker=name)
