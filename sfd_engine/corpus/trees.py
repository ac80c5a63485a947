"""Corpora without tables: audio with a `.txt` beside it, and TIDIGITS and Aurora 2 trees."""

import re
from collections import Counter
from pathlib import Path

from sfd_engine.audio.reading import AUDIO_SUFFIXES
from sfd_engine.basics import SfdError
from sfd_engine.corpus.kaldi import read_genders
from sfd_engine.corpus.transcripts import DIGITS, parse_words, same_word, table_lines
from sfd_engine.corpus.utterance import Utterance
from sfd_engine.storage import read_text

_SPOKEN = {"z": "zero", "o": "oh"} | {str(n): DIGITS[n] for n in range(1, 10)}
_AURORA = re.compile(r"(?P<speaker>(?P<gender>[fm])[a-z]{2})_(?P<digits>[1-9zo]+)[ab]")
_TIDIGITS = re.compile(r"(?P<digits>[1-9zo]+)[ab]")
_GROUPS = {"woman": "f", "girl": "f", "man": "m", "boy": "m"}


def files_under(folder: Path, suffixes: tuple[str, ...] = AUDIO_SUFFIXES) -> list[Path]:
    """The files with these suffixes at any depth, in order, without hidden ones."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in suffixes
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not path.is_dir()
    )


def transcript_beside(audio: Path) -> Path | None:
    return next(filter(Path.is_file, map(audio.with_suffix, (".txt", ".TXT"))), None)


def read_tree(folder: Path) -> list[Utterance]:
    """An utterance's id is its path below the folder, without the suffix.

    Unless the names say, or `utt2spk` and `spk2gender` files do, the speaker is the subfolder, or
    else the name up to its first `-` or `_`.
    """
    paths = files_under(folder)
    genders = read_genders(folder / "spk2gender")
    table = folder / "utt2spk"
    speakers = {key: value for _, key, value in table_lines(table)} if table.exists() else {}
    stems = Counter(path.with_suffix("") for path in paths)
    several_folders = len({path.parent for path in paths}) > 1
    utterances, untranscribed = [], []
    for path in paths:
        relative = path.relative_to(folder)
        key = (relative if stems[path.with_suffix("")] > 1 else relative.with_suffix("")).as_posix()
        named, transcript = _from_name(key, path), transcript_beside(path)
        words = parse_words(read_text(transcript)) if transcript else None
        if named and (words is None or _agree(words, named.words)):
            utterances.append(named)
        elif words is not None:
            speaker = re.split("[-_]", path.stem)[0]
            if several_folders and len(relative.parts) > 1:
                speaker = relative.parent.as_posix()
            speaker = speakers.get(key, speaker)
            utterances.append(Utterance(key, path, words, speaker, genders.get(speaker)))
        else:
            untranscribed.append(path)
    if utterances and untranscribed:
        raise SfdError(
            f"{untranscribed[0]} has no transcript ({len(untranscribed)} of {len(paths)} files "
            "have none): put a .txt of the same name beside it, or move it out of the corpus"
        )
    return utterances


def _agree(written: tuple[str, ...], named: tuple[str, ...]) -> bool:
    """A name may look like Aurora's by chance, and then its transcript shows it."""
    return len(written) == len(named) and all(map(same_word, written, named))


def _from_name(key: str, path: Path) -> Utterance | None:
    """Aurora 2's `FAK_3Z82A.08`, or TIDIGITS' `woman/ak/3z82a.wav`."""
    stem, folder = path.stem.lower(), path.absolute().parent
    group = folder.parent.name.lower()
    if match := _AURORA.fullmatch(stem):
        speaker, gender = match["speaker"], match["gender"]
    elif group in _GROUPS and (match := _TIDIGITS.fullmatch(stem)):
        speaker, gender = f"{group}-{folder.name.lower()}", _GROUPS[group]
    else:
        return None
    return Utterance(key, path, tuple(_SPOKEN[c] for c in match["digits"]), speaker, gender)
