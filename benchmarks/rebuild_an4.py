"""Rebuild the benchmark's three Kaldi data directories from the public AN4 download."""

import csv
import re
from collections import defaultdict
from pathlib import Path

import click

from sfd_engine.audio.mixing import resampled
from sfd_engine.audio.reading import RawFormat, read_recording
from sfd_engine.audio.writing import write_audio
from sfd_engine.basics import SfdError
from sfd_engine.features.grid import GRID
from sfd_engine.storage import read_text, write_text

TABLES = Path(__file__).parent / "an4"
_LINE = re.compile(r"(?:<s>)?(?P<words>.*?)(?:</s>)?\s*\((?P<name>\S+)\)\s*")
_RAW = RawFormat(16000, "big")


def _rows(path: Path) -> list[list[str]]:
    return list(csv.reader(read_text(path).splitlines(), delimiter="\t"))[1:]


def rebuild(an4: Path, out: Path, tables: Path = TABLES) -> None:
    audio = {path.stem: path for path in an4.glob("wav/*/*/*")}
    transcripts = {
        match["name"]: match["words"].lower().split()
        for path in an4.glob("etc/an4_*.transcription")
        for match in filter(None, map(_LINE.fullmatch, read_text(path).splitlines()))
    }
    sets, lines = {}, defaultdict(list)
    for speaker, gender, part in _rows(tables / "speakers.tsv"):
        sets[speaker] = part
        lines[part, "spk2gender"].append(f"{speaker} {gender}")
    for key, times in _rows(tables / "cut-times.tsv"):
        speaker, prompt = key.split("-")
        name, part = f"{prompt}-{speaker}-b", sets[speaker]
        spans_s = [tuple(map(float, span.split("-"))) for span in times.split()]
        if name not in audio or len(transcripts.get(name, ())) != len(spans_s):
            raise SfdError(f"{an4} lacks {name} or its words: give the unpacked `an4` folder")
        recording = read_recording(audio[name], raw=_RAW)
        samples = resampled(recording.samples, recording.rate_hz, GRID.rate_hz)
        write_audio(out / f"an4-{part}" / "audio" / f"{key}.flac", [samples], GRID.rate_hz)
        lines[part, "wav.scp"].append(f"{key} audio/{key}.flac")
        lines[part, "text"].append(" ".join([key, *transcripts[name]]))
        lines[part, "utt2spk"].append(f"{key} {speaker}")
        for word, (start_s, end_s) in zip(transcripts[name], spans_s, strict=True):
            lines[part, "words.ctm"].append(f"{key} 1 {start_s:.2f} {end_s - start_s:.2f} {word}")
    for (part, table), content in lines.items():
        write_text(out / f"an4-{part}" / table, "\n".join(content) + "\n")
    for path in tables.glob("*/*"):
        place = Path("mixtures", path.name) if path.suffix == ".tsv" else path.name
        write_text(out / f"an4-{path.parent.name}" / place, read_text(path))


@click.command(help=__doc__)
@click.argument("an4", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
def main(an4: Path, out: Path) -> None:
    try:
        rebuild(an4, out)
    except SfdError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
