"""Time every method and export through the API, the command line and the window, beside rivals.

python benchmarks/speed.py an4-test/mixtures/cross-0db.tsv

It needs the `bench` and `whisper` extras, and pocketsphinx-testdata from Debian. Times are
wall-clock seconds, so run it on an idle machine.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import perf_counter

import click
import numpy as np
import rivals
import soundfile
from gammatone.gtgram import gtgram
from spoken_text import normalised

import sfd_engine as sfd
from sfd_engine.audio.recording import Recording
from sfd_engine.corpus.lists import read_list
from sfd_engine.corpus.reading import read_speech
from sfd_engine.evaluation.words import WordErrors
from sfd_engine.export.formats import FORMATS
from sfd_engine.features.ratemap import ratemap

PARTS = ("rivals", "api", "cli", "window")
SFD = str(Path(sys.executable).with_name("sfd"))


def seconds(work: Callable[[], object], runs: int = 1) -> float:
    """The median of some runs."""
    times = []
    for _ in range(runs):
        started = perf_counter()
        work()
        times.append(perf_counter() - started)
    return float(np.median(times))


def of_length(mixtures: list[Recording], length_s: float) -> Recording:
    samples = np.concatenate([mixture.samples for mixture in mixtures])
    return Recording(np.resize(samples, round(length_s * mixtures[0].rate_hz)), mixtures[0].rate_hz)


def best_errors(recording: Recording, words: list[str]) -> WordErrors:
    """Against whichever talker fits better, with `oh` as `zero`: the kindest score for a rival."""
    heard = ["zero" if w == "oh" else w for w in normalised(" ".join(words))]
    references = (["zero" if w == "oh" else w for w in r] for r in recording.references)
    return min((sfd.word_errors(r, heard) for r in references), key=lambda errors: errors.wer)


def time_rivals(mixtures: list[Recording]) -> None:
    def ours(method: str, recording: Recording) -> list[str]:
        return [word.word for word in sfd.decode(recording, sfd.Settings(method)).target.words]

    systems: dict[str, Callable[[], rivals.Recogniser]] = {
        method: partial(partial, ours, method) for method in sfd.METHODS
    }
    systems["PocketSphinx"] = rivals.pocketsphinx
    systems["Whisper small, int8"] = rivals.whisper_small_int8
    systems["Whisper small, float32"] = rivals.whisper_small_reference
    total_s = sum(mixture.duration_s for mixture in mixtures)
    print(f"\n{len(mixtures)} mixtures, {total_s:.0f} s: ms per second of audio, and word errors")
    for name, load in systems.items():
        recognise = load()
        recognise(mixtures[0])
        started = perf_counter()
        heard = [recognise(mixture) for mixture in mixtures]
        rate = 1000 * (perf_counter() - started) / total_s
        errors = sum(map(best_errors, mixtures, heard), WordErrors())
        print(f"{name:26}{rate:8.1f}{errors.errors:5} in {errors.words}", flush=True)
    minute = of_length(mixtures, 60)
    front_ends = {
        "ratemap": partial(ratemap, minute.samples),
        "gammatone package": partial(gtgram, minute.samples, 8000, 0.025, 0.01, 64, 50),
        "Whisper small, int8": partial(rivals.whisper_small_int8(), minute),
    }
    for name, work in front_ends.items():
        print(f"{name + ', on 1 min':36}{1000 * seconds(work) / 60:8.1f}", flush=True)


def click_times(decoder: sfd.Decoder, result: sfd.Result) -> list[float]:
    """Each click contradicts the label of a fragment, or of 0.3 s where there are none."""
    weights = decoder.scene.ratemap.astype(float).ravel() ** 3
    times = []
    for cell in np.random.default_rng(0).choice(len(weights), 20, p=weights / weights.sum()):
        frame, channel = divmod(int(cell), sfd.GRID.channels)
        label = sfd.BACKGROUND if result.mask[frame, channel] else sfd.TARGET
        if fragment := result.fragments[frame, channel]:
            forced = sfd.force_fragment(result, fragment, label)
        else:
            forced = np.zeros_like(result.forced)
            forced[frame : frame + 30] = label
        times.append(seconds(partial(decoder.decode, forced)))
        decoder.decode()
    return times


def time_api(recordings: list[Recording], folder: Path) -> None:
    print("\nAPI: seconds to decode, and to answer a click (95th percentile)")
    for method in sfd.METHODS:
        settings = sfd.Settings(method, "female")
        sfd.decode(recordings[0], settings)
        for recording in recordings:
            started = perf_counter()
            decoder = sfd.Decoder(recording, settings)
            result = decoder.decode()
            decode_s = perf_counter() - started
            click_s = np.percentile(click_times(decoder, result), 95)
            print(
                f"{method:18}{recording.duration_s:5.0f} s{decode_s:8.3f}{click_s:8.3f}", flush=True
            )
            for entry in FORMATS if method == sfd.METHODS[0] else ():
                write = partial(
                    sfd.export_result, decoder.scene, result, folder, "out", [entry.key]
                )
                print(f"    export {entry.key:14}{seconds(write):8.3f}")


def time_cli(recordings: list[Recording], folder: Path) -> None:
    def run(*arguments: object) -> Callable[[], object]:
        return partial(subprocess.run, [SFD, *map(str, arguments)], check=True, capture_output=True)

    print(f"\nCommand line: seconds\n--help{seconds(run('--help'), 5):27.3f}")
    for recording in recordings:
        path, runs = folder / "in.wav", 3 if recording.duration_s < 10 else 1
        soundfile.write(path, recording.samples, recording.rate_hz, "FLOAT")
        for method in sfd.METHODS:
            decode_s = seconds(run("decode", path, "--method", method), runs)
            print(f"{method:18}{recording.duration_s:5.0f} s{decode_s:8.3f}", flush=True)
        export_s = seconds(run("decode", path, "--out", tempfile.mkdtemp(dir=folder)))
        print(f"{'learned, --out':18}{recording.duration_s:5.0f} s{export_s:8.3f}", flush=True)


@click.command(help=__doc__)
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--part", "parts", type=click.Choice(PARTS), multiple=True, default=PARTS)
@click.option("--seconds", "lengths_s", type=float, multiple=True, default=(3, 60, 600))
@click.option("--rows", default=48, help="How many rows of the list the rivals decode.")
def main(path: Path, parts: tuple[str, ...], lengths_s: tuple[float, ...], rows: int) -> None:
    pairs = read_list(path).pairs
    mixtures = [sfd.mix(read_speech(p.target), read_speech(p.masker), p.tir_db) for p in pairs]
    recordings = [of_length(mixtures, length_s) for length_s in lengths_s]
    with tempfile.TemporaryDirectory() as folder:
        if "api" in parts:
            time_api(recordings, Path(folder))
        if "cli" in parts:
            time_cli(recordings, Path(folder))
    if "window" in parts:
        script = Path(__file__).with_name("window_speed.py")
        subprocess.run([sys.executable, script, "--seconds", *map(str, lengths_s)], check=True)
    if "rivals" in parts:
        chosen = np.random.default_rng(0).permutation(len(mixtures))[:rows]
        time_rivals([replace(mixtures[i], sources=()) for i in chosen])


if __name__ == "__main__":
    main()
