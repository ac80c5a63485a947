"""Corpora of ordinary sentences, from speech synthesisers.

Each voice also says the digits, or the networks would learn that this voice never does.
"""

import re
import shutil
import subprocess
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from sfd_engine.basics import Progress, SfdError
from sfd_engine.models.classes import DIGITS
from sfd_engine.training.networks.speakers import SOUND_LIKE_DIGITS

_VARIANTS = [*(f"m{i}" for i in range(1, 8)), *(f"f{i}" for i in range(1, 6))]
_VARIANTS += ["klatt", "klatt2", "klatt3", "Annie", "linda", "steph", "belinda", "Andy"]
_ACCENTS = ("en-us", "en-gb", "en-gb-x-rp", "en-us")

#: Speaks a phrase into a WAV file.
Speaker = Callable[[str, Path], None]


def _write_corpus(
    voices: Mapping[str, Speaker],
    count: int,
    text: str,
    folder: Path,
    rng: np.random.Generator,
    progress: Progress,
) -> Path:
    """A Kaldi data directory in which each voice says `count` phrases of a text."""
    skipped = {*DIGITS, *SOUND_LIKE_DIGITS}
    words = [word for word in re.findall("[a-z]+", text.lower()) if word not in skipped]
    if not words:
        raise SfdError("the text for the sentences has no English words: choose another")
    folder.mkdir(parents=True, exist_ok=True)
    tables: dict[str, list[str]] = {"wav.scp": [], "text": [], "utt2spk": []}
    for number, (voice, speak) in enumerate(voices.items()):
        starts = rng.integers(len(words), size=count)
        phrases = [" ".join(words[start : start + rng.integers(3, 9)]) for start in starts]
        for i, phrase in enumerate([*phrases, *DIGITS]):
            progress("Synthesising sentences", number / len(voices))
            name = f"{voice}-{i}"
            speak(phrase, folder / f"{name}.wav")
            for table, value in zip(tables.values(), (f"{name}.wav", phrase, voice), strict=True):
                table.append(f"{name} {value}\n")
    for name, lines in tables.items():
        (folder / name).write_text("".join(lines), encoding="utf-8")
    return folder


def espeak_corpus(text: str, folder: Path, seed: int, progress: Progress) -> Path:
    """Many mechanical voices."""
    if not shutil.which("espeak-ng"):
        raise SfdError("sentences need espeak-ng: apt install espeak-ng")
    rng = np.random.default_rng(seed)

    def speak(voice: str, phrase: str, path: Path) -> None:
        options = ["-v", voice, "-s", str(rng.integers(140, 200)), "-w", str(path)]
        subprocess.run(["espeak-ng", *options, phrase], check=True)

    voices = {
        variant: partial(speak, f"{_ACCENTS[number % len(_ACCENTS)]}+{variant}")
        for number, variant in enumerate(_VARIANTS)
    }
    return _write_corpus(voices, 30, text, folder, rng, progress)


def piper_corpus(
    models: Sequence[Path], text: str, folder: Path, seed: int, progress: Progress
) -> Path:
    """A few fluent voices."""
    try:
        from piper import PiperVoice
    except ImportError as error:
        raise SfdError("Piper voices need Piper: pip install piper-tts") from error

    def speak(voice: Any, phrase: str, path: Path) -> None:
        chunks = [chunk.audio_float_array for chunk in voice.synthesize(f"{phrase}.")]
        soundfile.write(path, np.concatenate(chunks), voice.config.sample_rate)

    voices = {model.stem: partial(speak, PiperVoice.load(model)) for model in models}
    return _write_corpus(voices, 160, text, folder, np.random.default_rng(seed), progress)
