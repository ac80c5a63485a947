"""A corpus of ordinary sentences in many voices, spoken by espeak-ng."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np

from sfd_engine.basics import Progress, SfdError
from sfd_engine.models.classes import DIGITS
from sfd_engine.training.networks.speakers import SOUND_LIKE_DIGITS

_VARIANTS = [*(f"m{i}" for i in range(1, 8)), *(f"f{i}" for i in range(1, 6))]
_VARIANTS += ["klatt", "klatt2", "klatt3", "Annie", "linda", "steph", "belinda", "Andy"]
_ACCENTS = ("en-us", "en-gb", "en-gb-x-rp", "en-us")
_SENTENCES_PER_VOICE = 30


def synthesise(text: str, folder: Path, seed: int, progress: Progress) -> None:
    """Write a Kaldi data directory of phrases from a text.

    Each voice also says the digits, or the networks would learn that this synthesiser never does.
    """
    rng = np.random.default_rng(seed)
    skipped = {*DIGITS, *SOUND_LIKE_DIGITS}
    words = [word for word in re.findall("[a-z]+", text.lower()) if word not in skipped]
    if not words or not shutil.which("espeak-ng"):
        raise SfdError("sentences need an English text and espeak-ng: apt install espeak-ng")
    folder.mkdir(parents=True, exist_ok=True)
    tables: dict[str, list[str]] = {"wav.scp": [], "text": [], "utt2spk": []}
    for number, variant in enumerate(_VARIANTS):
        progress("Synthesising sentences", number / len(_VARIANTS))
        starts = rng.integers(len(words), size=_SENTENCES_PER_VOICE)
        phrases = [" ".join(words[start : start + rng.integers(3, 9)]) for start in starts]
        for i, phrase in enumerate([*phrases, *DIGITS]):
            name, voice = f"{variant}-{i}", f"{_ACCENTS[number % len(_ACCENTS)]}+{variant}"
            options = ["-v", voice, "-s", str(rng.integers(140, 200)), "-w", f"{name}.wav"]
            subprocess.run(["espeak-ng", *options, phrase], cwd=folder, check=True)
            for table, value in zip(tables.values(), (f"{name}.wav", phrase, variant), strict=True):
                table.append(f"{name} {value}\n")
    for name, lines in tables.items():
        (folder / name).write_text("".join(lines), encoding="utf-8")
