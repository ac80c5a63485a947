"""How well each group of fragments fits a speaker profile."""

from dataclasses import dataclass

import numpy as np

from sfd_engine.audio.recording import Recording
from sfd_engine.audio.resynthesis import resynthesise
from sfd_engine.basics import Array, Progress
from sfd_engine.features.grid import GRID
from sfd_engine.features.pieces import spans
from sfd_engine.features.scene import Scene
from sfd_engine.features.voice import voice_features
from sfd_engine.fragments.groups import Groups, by_talker
from sfd_engine.fragments.hearing import audibility
from sfd_engine.fragments.streams import Streams
from sfd_engine.models.embeddings import profile_voices, unit
from sfd_engine.models.networks import Networks, VoiceSpace
from sfd_engine.models.profile import Profile
from sfd_engine.models.voices import bundled_voices, enrolled_voice

_BLOCK_FRAMES = 3000
_LOUD_ENOUGH = 0.08  # the audibility at which a frame counts in full
# Weights beside the cosine of the voice vectors. Voices that are hard to part sound less like
# their profiles, so dispute counts in their favour.
_RATIO_WEIGHT, _DISPUTE_WEIGHT = 0.2, 0.2
_FAIR_SHARE, _FAINT_WEIGHT = 0.4, 0.5  # so does having less than this share of the speech
_ECHO_ALLOWANCES = (0.0, 0.08, 0.0)  # for each of a profile's voices: echo hides a likeness
_GROUP_WEIGHT = 0.6
_GROUP_RATIO_WEIGHT = 0.5
_SAME_VOICE = 0.3
_EVEN = np.log(2)  # a floored ratio that favours neither


@dataclass(frozen=True, eq=False)
class ProfileFit:
    """Two opinions that err differently: the voice network's, and Heck and Mao's speaker model's.

    `ratios` sums that model's log-likelihood ratio over the frames of each group, as `reliable`
    weights them. It is floored softly at zero, since a poor mask can spoil any frame.
    """

    name: str
    groups: Groups
    space: VoiceSpace
    voice: Array
    allowance: float
    ratios: Array
    reliable: Array

    def odds(self) -> Array:
        """For each group, the log-odds that the first stream is this speaker."""
        fits = (unit(self.groups.voices) @ self.voice - _SAME_VOICE) * self.groups.masses
        fits = _GROUP_WEIGHT * fits + _GROUP_RATIO_WEIGHT * (self.ratios - _EVEN * self.reliable)
        return fits[0] - fits[1]

    def similarities(self, signs: Array) -> Array:
        """For each of the two whole talkers. A likeness that many people share counts for less."""
        voices, ratios, reliable = (
            by_talker(values, signs) for values in (self.groups.voices, self.ratios, self.reliable)
        )
        voices = unit(voices)
        common = (self.space.commonness(voices) + self.space.commonness(self.voice)) / 2
        others = _RATIO_WEIGHT * ratios / (reliable + 1e-6) + _DISPUTE_WEIGHT * self.groups.dispute
        masses = by_talker(self.groups.masses, signs)
        others += _FAINT_WEIGHT * np.maximum(_FAIR_SHARE - masses / (masses.sum() + 1e-9), 0)
        return voices @ self.voice - common + others + self.allowance


def fit_profile(
    profile: Profile,
    groups: Groups,
    streams: Streams,
    scene: Scene,
    networks: Networks,
    progress: Progress,
) -> ProfileFit:
    own, background = enrolled_voice(profile).spectrum, bundled_voices().background.spectrum
    ratios, reliable = np.zeros((2, 2, scene.frame_count))
    for span in spans(scene.sounding.stop, _BLOCK_FRAMES, 0, scene.sounding.start):
        progress(f"Looking for {profile.name}", span.core.start / scene.frame_count)
        frames, masks = span.core, streams.masks[:, span.core]
        signal = scene.signal[frames.start * GRID.hop : frames.stop * GRID.hop]
        heard = (masks * audibility(scene.ratemap[frames])).mean(2)
        reliable[:, frames] = np.minimum(heard, _LOUD_ENOUGH) * (heard / (heard.sum(0) + 1e-3)) ** 2
        for ratio, mask in zip(ratios, masks, strict=True):
            features = voice_features(resynthesise(Recording(signal, GRID.rate_hz), mask)).spectrum
            ratio[frames] = own.log_likelihood(features) - background.log_likelihood(features)
    sums = np.add.reduceat([np.logaddexp(0, ratios) * reliable, reliable], groups.edges[:-1], 2)
    # Of the profile's voices, take the one whose surroundings are most like the recording's.
    voices = profile_voices(profile, networks)
    fits = (unit(groups.voices.sum(1)) @ voices.T).max(0) - streams.space.commonness(voices) / 2
    voice, allowance = voices[fits.argmax()], _ECHO_ALLOWANCES[fits.argmax()]
    return ProfileFit(profile.name, groups, streams.space, voice, allowance, *sums)
