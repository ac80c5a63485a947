"""Transcripts as people write them, and the lines of a corpus's tables."""

import re
from collections.abc import Iterator
from pathlib import Path

from sfd_engine.basics import SfdError
from sfd_engine.storage import read_text

#: A written `0`, which was spoken as `zero` or as `oh`.
EITHER_ZERO = "0"
DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_TOKEN = re.compile(r"[<\[][^\s>\]]+[>\]]|[^\s.,;:!?\"“”„()/…–—。，、-]+")
_LABEL = re.compile(r"^\s*(#.*|target:|other:)", re.IGNORECASE)


def parse_words(text: str) -> tuple[str, ...]:
    """Lower-case words without punctuation. `419` and `4 1 9` become `four one nine`."""
    words: list[str] = []
    for token in _TOKEN.findall(text.lower().replace("’", "'")):
        if token.isdecimal():
            words.extend(DIGITS[int(digit)] if int(digit) else EITHER_ZERO for digit in token)
        else:
            words.append(token)
    return tuple(words)


def same_word(reference: str, heard: str) -> bool:
    return reference == heard or (reference == EITHER_ZERO and heard in ("zero", "oh"))


def read_transcripts(path: Path | str) -> tuple[tuple[str, ...], ...]:
    """The words on each line of a file that has any: one line for each talker.

    An exported transcript, with its labels and comments, reads the same way.
    """
    lines = (_LABEL.sub("", line) for line in read_text(path).splitlines())
    transcripts = tuple(filter(None, map(parse_words, lines)))
    if len(transcripts) > 2:
        raise SfdError(
            f"{path} has {len(transcripts)} lines of words: "
            "put all of the target's on one line, and the other talker's on the next"
        )
    return transcripts


def table_lines(path: Path) -> Iterator[tuple[str, str, str]]:
    """For each line of a Kaldi table: its place for messages, its key, and the rest."""
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if fields := line.split(maxsplit=1):
            yield f"{path}, line {number}", fields[0], "".join(fields[1:]).strip()
