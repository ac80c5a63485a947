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
from sfd_engine.fragments.streams import audibility
from sfd_engine.models.embeddings import profile_voice, unit
from sfd_engine.models.networks import Networks
from sfd_engine.models.profile import Profile
from sfd_engine.models.voices import bundled_voices, enrolled_voice

_BLOCK_FRAMES = 3000
_LOUD_ENOUGH = 0.15  # the audibility at which a frame counts in full
_RATIO_WEIGHT = 0.35  # of a frame's log-likelihood ratio, against the cosine of the voice vectors
_GROUP_WEIGHT = 0.2
_GROUP_RATIO_WEIGHT = 0.5
_SAME_VOICE = 0.3


@dataclass(frozen=True, eq=False)
class ProfileFit:
    """Two opinions that err differently: the voice network's, and Heck and Mao's speaker model's.

    The network was taught to ignore the microphone, and the Gaussian model was not. `ratios` sums
    that model's log-likelihood ratio over the frames of each group, as `reliable` weights them.
    """

    name: str
    groups: Groups
    voice: Array
    ratios: Array
    reliable: Array

    def odds(self) -> Array:
        """For each group, the log-odds that the first stream is this speaker."""
        fits = (unit(self.groups.voices) @ self.voice - _SAME_VOICE) * self.groups.masses
        fits = _GROUP_WEIGHT * fits + _GROUP_RATIO_WEIGHT * self.ratios
        return fits[0] - fits[1]

    def similarities(self, signs: Array) -> Array:
        """For each of the two whole talkers."""
        voices, ratios, reliable = (
            by_talker(values, signs) for values in (self.groups.voices, self.ratios, self.reliable)
        )
        return unit(voices) @ self.voice + _RATIO_WEIGHT * ratios / (reliable + 1e-6)


def fit_profile(
    profile: Profile,
    groups: Groups,
    masks: Array,
    scene: Scene,
    networks: Networks,
    progress: Progress,
) -> ProfileFit:
    own, background = enrolled_voice(profile).spectrum, bundled_voices().background.spectrum
    ratios, reliable = np.zeros((2, 2, scene.frame_count))
    for span in spans(scene.sounding.stop, _BLOCK_FRAMES, 0, scene.sounding.start):
        progress(f"Looking for {profile.name}", span.core.start / scene.frame_count)
        frames = span.core
        signal = scene.signal[frames.start * GRID.hop : frames.stop * GRID.hop]
        heard = (masks[:, frames] * audibility(scene.ratemap[frames])).mean(2)
        reliable[:, frames] = np.minimum(heard, _LOUD_ENOUGH) * (heard / (heard.sum(0) + 1e-3)) ** 2
        for ratio, mask in zip(ratios, masks[:, frames], strict=True):
            alone = resynthesise(Recording(signal, GRID.rate_hz), np.sqrt(mask))
            features = voice_features(alone).spectrum
            ratio[frames] = own.log_likelihood(features) - background.log_likelihood(features)
    sums = np.add.reduceat([ratios * reliable, reliable], groups.edges[:-1], 2)
    return ProfileFit(profile.name, groups, profile_voice(profile, networks), *sums)
