"""From data directories to the mixtures that the networks are trained on."""

from collections.abc import Collection, Sequence
from pathlib import Path

from sfd_engine.audio.reading import AUDIO_SUFFIXES, read_recording
from sfd_engine.basics import Progress, SfdError
from sfd_engine.corpus.reading import read_corpus
from sfd_engine.features.scene import Scene
from sfd_engine.training.networks.mixtures import Mixer
from sfd_engine.training.networks.speakers import load_speakers


def load_mixer(
    corpora: Sequence[Path],
    shares: Sequence[float],
    noise: Path | None,
    held_out: Collection[str],
    progress: Progress,
    words_only: Collection[Path] = (),
) -> Mixer:
    """`shares` says how often each corpus is drawn from. `held_out` names speakers to leave out.

    The corpora that are also in `words_only` teach the acoustic network alone.
    """
    if len(shares) != len(corpora) or min(shares) < 0 or not any(shares):
        raise SfdError(f"give one share of zero or more for each of the {len(corpora)} corpora")
    speakers = []
    for number, corpus in enumerate(corpora):
        progress("Reading speech", number / len(corpora))
        speakers.append(
            load_speakers(
                [u for u in read_corpus(corpus) if u.speaker not in held_out], corpus in words_only
            )
        )
        if not speakers[-1]:
            raise SfdError(f"{corpus} holds no speech to train on")
    sounds = (
        sorted(p for p in noise.iterdir() if p.suffix.lower() in AUDIO_SUFFIXES) if noise else []
    )
    return Mixer(speakers, shares, [Scene(read_recording(path)).signal for path in sounds])
