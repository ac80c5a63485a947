"""The figures of the learned method that `sfd evaluate` does not give.

python benchmarks/learned.py calibration LIST...
python benchmarks/learned.py invented DATA_DIR [--noise FOLDER]
python benchmarks/learned.py speakers DATA_DIR... --names am05,am06
python benchmarks/learned.py long LIST --minutes 10
python benchmarks/learned.py speed LIST
"""

from collections import Counter
from itertools import combinations, cycle
from pathlib import Path
from time import perf_counter

import click
import numpy as np

import sfd_engine as sfd
from sfd_engine.audio.recording import Recording
from sfd_engine.audio.room import coloured_noise
from sfd_engine.corpus.lists import gender_pairing, read_list
from sfd_engine.corpus.reading import read_speech
from sfd_engine.evaluation.words import WordErrors, align, best_pairing
from sfd_engine.methods.result import Result
from sfd_engine.models.classes import DIGITS

EXISTING = click.Path(exists=True, path_type=Path)


def said(result: Result) -> list[list[str]]:
    return [[word.word for word in talker.words] for talker in (result.target, result.other)]


def both_errors(recording: Recording) -> WordErrors:
    return sum(best_pairing(recording.references, said(sfd.decode(recording)))[1], WordErrors())


def strung(parts: list[Recording], gap: int = 0) -> Recording:
    samples = np.concatenate([np.pad(part.samples, (0, gap)) for part in parts])
    references = tuple(sum(words, ()) for words in zip(*(p.references for p in parts), strict=True))
    return Recording(samples, parts[0].rate_hz, references=references)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("lists", nargs=-1, type=EXISTING)
def calibration(lists: tuple[Path, ...]) -> None:
    """How often the words of each confidence are right."""
    words = []
    for path in lists:
        for pair in (p for p in read_list(path).pairs if p.tir_db or p.target.id < p.masker.id):
            recording = sfd.mix(read_speech(pair.target), read_speech(pair.masker), pair.tir_db)
            result = sfd.decode(recording)
            first = best_pairing(recording.references, said(result))[0]
            for side, talker in enumerate((result.target, result.other)):
                right = align(recording.references[side ^ first], said(result)[side]).correct
                words += zip([word.confidence for word in talker.words], right, strict=True)
    confidence, correct = np.array(words).T
    bins = np.digitize(confidence, [0.5, 0.7, 0.9, 0.97])
    gap = 0.0
    for chosen in (bins == number for number in np.unique(bins)):
        mean, right = confidence[chosen].mean(), correct[chosen].mean()
        gap += chosen.mean() * abs(mean - right)
        print(f"{chosen.sum():5} words: confidence {mean:.3f}, right {right:.3f}")
    print(f"Expected calibration error {gap:.3f}")


@main.command()
@click.argument("corpus", type=EXISTING)
@click.option("--noise", type=EXISTING, help="A folder of sounds.")
def invented(corpus: Path, noise: Path | None) -> None:
    """How often digits, or a second talker, are found where there are none."""
    rng, utterances = np.random.default_rng(0), sfd.read_corpus(corpus)
    sets = {
        "digit strings": [u for u in utterances if set(u.words) <= set(DIGITS)],
        "no digits": [u for u in utterances if not set(u.words) & {*DIGITS, "o"}],
    }
    recordings = {name: list(map(sfd.read_utterance, chosen)) for name, chosen in sets.items()}
    slopes = np.linspace(0, 2, 20)
    recordings["steady noise"] = [Recording(coloured_noise(rng, 24000, x), 8000) for x in slopes]
    if noise:
        recordings["sounds"] = [sfd.read_recording(path) for path in sorted(noise.glob("*.flac"))]
    for name, files in recordings.items():
        results = [sfd.decode(file) for file in files]
        talkers = sorted(Counter(len(result.talkers) for result in results).items())
        digits = sum(any(said(result)) for result in results)
        print(f"{name}: digits in {digits} of {len(files)}; files by talkers {dict(talkers)}")
        if name == "digit strings":
            pairs = zip(files, results, strict=True)
            errors = (sfd.word_errors(file.references[0], said(r)[0]) for file, r in pairs)
            print(f"  accuracy {sum(errors, WordErrors()).accuracy:.1f}%")


@main.command()
@click.argument("corpora", nargs=-1, type=EXISTING)
@click.option("--names", required=True, help="Speakers of isolated digits, held out of training.")
def speakers(corpora: tuple[Path, ...], names: str) -> None:
    """Both talkers at 0 dB, on strings of five digits by every pair of some speakers."""
    rng = np.random.default_rng(1)
    utterances = [u for corpus in corpora for u in sfd.read_corpus(corpus)]
    voices = [[u for u in utterances if u.speaker == name] for name in names.split(",")]
    errors = {"cross": WordErrors(), "same": WordErrors()}
    for pair in [*combinations(voices, 2)] * 10:
        strings = [[voice[i] for i in rng.choice(len(voice), 5)] for voice in pair]
        mixture = sfd.mix(*(strung(list(map(read_speech, string))) for string in strings), 0)
        errors[str(gender_pairing(pair[0][0], pair[1][0]))] += both_errors(mixture)
    for pairing, total in errors.items():
        print(f"{pairing} gender: {total.accuracy:.1f}% of {total.words} words")


@main.command()
@click.argument("path", type=EXISTING)
@click.option("--minutes", default=10.0)
@click.option("--pairs", default=2, help="How many pairs of speakers, those with most rows first.")
def long(path: Path, minutes: float, pairs: int) -> None:
    """One pair's mixtures as one long recording, and as separate files."""
    rows = [row for row in read_list(path).pairs if row.target.speaker < row.masker.speaker]
    utterances = {u for row in rows for u in (row.target, row.masker)}
    counts = Counter((row.target.speaker, row.masker.speaker) for row in rows)
    rng = np.random.default_rng(0)
    for names, _ in counts.most_common(pairs):
        own = [sorted((u for u in utterances if u.speaker == n), key=lambda u: u.id) for n in names]
        parts: list[Recording] = []
        for first, second in cycle([(a, b) for a in own[0] for b in own[1]]):
            if sum(part.duration_s + 0.3 for part in parts) > 60 * minutes:
                break
            parts.append(sfd.mix(read_speech(first), read_speech(second), rng.uniform(-2, 2)))
        apart = sum(map(both_errors, parts), WordErrors())
        whole = both_errors(strung(parts, gap=2400))
        print(f"{' + '.join(names)}: apart {apart.accuracy:.1f}%, whole {whole.accuracy:.1f}%")


@main.command()
@click.argument("path", type=EXISTING)
def speed(path: Path) -> None:
    """Wall-clock milliseconds per second of audio, which depend on how alike the voices are."""
    pairs = [p for p in read_list(path).pairs if p.target.id < p.masker.id]
    mixtures = [sfd.mix(read_speech(p.target), read_speech(p.masker), p.tir_db) for p in pairs]
    sfd.decode(mixtures[0])
    rates = []
    for mixture in mixtures:
        started_s = perf_counter()
        sfd.decode(mixture)
        rates.append(1000 * (perf_counter() - started_s) / mixture.duration_s)
    mean = np.average(rates, weights=[mixture.duration_s for mixture in mixtures])
    print(f"{mean:.1f} ms per second; 95th percentile of files {np.percentile(rates, 95):.1f}")


if __name__ == "__main__":
    main()
