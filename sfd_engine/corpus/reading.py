"""Reading a corpus in any of its layouts."""

from dataclasses import replace
from pathlib import Path

from sfd_engine.audio.mixing import cut, end_pointed
from sfd_engine.audio.reading import read_range
from sfd_engine.audio.recording import Recording
from sfd_engine.basics import SfdError
from sfd_engine.corpus.kaldi import read_kaldi
from sfd_engine.corpus.transcripts import table_lines
from sfd_engine.corpus.trees import read_tree
from sfd_engine.corpus.utterance import Utterance


def read_corpus(path: Path | str) -> list[Utterance]:
    """A Kaldi data directory, audio with a `.txt` beside each file, TIDIGITS or Aurora 2."""
    folder = Path(path)
    if not folder.is_dir():
        raise SfdError(f"{folder} is not a folder: give the folder that holds the corpus")
    utterances = read_kaldi(folder) if (folder / "wav.scp").exists() else read_tree(folder)
    if not utterances:
        raise SfdError(
            f"{folder} holds no corpus: it needs wav.scp and text, audio files with a .txt "
            "beside each, or the file names of TIDIGITS or Aurora 2"
        )
    return utterances


def read_utterance(utterance: Utterance) -> Recording:
    """The audio of an utterance at its own rate, with its words as the reference."""
    recording = read_range(utterance.path, None, utterance.start_s, utterance.end_s)
    return replace(recording, name=utterance.id, references=(utterance.words,))


def read_speech(utterance: Utterance) -> Recording:
    """An utterance from its first word's start to its last word's end, found if not given."""
    recording = read_utterance(utterance)
    if utterance.times_s:
        return cut(recording, utterance.times_s[0][0], utterance.times_s[-1][1])
    return end_pointed(recording)


def read_enrolment(path: Path, utterances: dict[str, Utterance]) -> dict[str, list[Utterance]]:
    """An `enrolment` file: on each line a speaker, then the utterances to enrol from."""
    enrolment: dict[str, list[Utterance]] = {}
    for place, speaker, keys in table_lines(path):
        for key in keys.split():
            if key not in utterances:
                raise SfdError(f"{place}: {key} is not in the corpus: correct or drop it")
            enrolment.setdefault(speaker, []).append(utterances[key])
    return enrolment
