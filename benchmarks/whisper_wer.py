"""Both talkers' word error rate with Whisper, on 0 dB pairs of utterances that are not digits.

python benchmarks/whisper_wer.py an4-test --pairs 36
python benchmarks/whisper_wer.py SENTENCES_DIR       (from speak_sentences.py)
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from spoken_text import normalised

from sfd_engine.audio.mixing import mix
from sfd_engine.audio.recording import Recording
from sfd_engine.corpus.lists import Pair, gender_pairing, make_pairs
from sfd_engine.corpus.reading import read_corpus, read_speech
from sfd_engine.corpus.transcripts import DIGITS
from sfd_engine.evaluation.printing import aligned
from sfd_engine.evaluation.words import WordErrors, best_pairing
from sfd_engine.features.scene import Scene
from sfd_engine.methods.decoder import decode
from sfd_engine.methods.settings import METHODS, Settings
from sfd_engine.whisper import DEFAULT_MODEL, Transcriber, download
from sfd_engine.whisper.recogniser import load_recogniser


def chosen_pairs(corpus: Path, count: int) -> list[Pair]:
    """Neighbours in length with four words or more, spread evenly over all lengths."""
    digits = {*DIGITS, "oh"}
    utterances = [u for u in read_corpus(corpus) if len(u.words) > 3 and set(u.words) - digits]
    pairs = [p for p in make_pairs(utterances, "any")[::2] if p.target.words != p.masker.words]
    return [pairs[int(i)] for i in np.linspace(0, len(pairs) - 1, min(count, len(pairs)))]


def systems(mixture: Recording, model: str, method: str) -> Iterator[tuple[str, list[str]]]:
    """Each system's name, and its transcript of each talker."""
    recogniser, scene = load_recogniser(download(model)), Scene(mixture)

    def heard(samples: np.ndarray) -> str:
        return " ".join(word.word for word in recogniser.words(samples, mixture.rate_hz))

    whole = heard(mixture.samples)
    yield "Mixture, as one talker", [whole]
    yield "Mixture, as both talkers", [whole, whole]
    transcriber, result = Transcriber(scene, model), decode(scene, Settings(method))
    ideal = scene.a_priori_mask().astype(np.float32)
    for name, masked in {
        f"Through the masks of {method}": result,
        "Through the a priori masks": replace(result, soft_mask=ideal, other_mask=1 - ideal),
    }.items():
        yield name, [talker.transcript for talker in transcriber.transcribe(masked).talkers]
    yield "Clean sources", [heard(source) for source in mixture.sources]


def both_talkers(mixture: Recording, transcripts: list[str]) -> WordErrors:
    references = [normalised(" ".join(words)) for words in mixture.references]
    return sum(best_pairing(references, list(map(normalised, transcripts)))[1], WordErrors())


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(path_type=Path))
@click.option("--pairs", "count", default=36, show_default=True)
@click.option("--whisper", "model", default=DEFAULT_MODEL, show_default=True)
@click.option("--method", default="learned", type=click.Choice(METHODS), show_default=True)
def main(corpus: Path, count: int, model: str, method: str) -> None:
    pooled: dict[str, dict[str | None, WordErrors]] = defaultdict(lambda: defaultdict(WordErrors))
    pairs = chosen_pairs(corpus, count)
    for pair in pairs:
        mixture = mix(read_speech(pair.target), read_speech(pair.masker), 0.0)
        for name, transcripts in systems(mixture, model, method):
            for group in ("all", gender_pairing(pair.target, pair.masker)):
                pooled[name][group] += both_talkers(mixture, transcripts)
    groups = ("all", "cross", "same")
    rows = [[name, *(f"{own[g].wer:.1f}" for g in groups)] for name, own in pooled.items()]
    words = [str(pooled["Clean sources"][group].words) for group in groups]
    click.echo(f"{model} on {len(pairs)} pairs of {corpus.name}: both talkers' WER in %")
    click.echo(aligned([["", "All", "Cross-gender", "Same gender"], *rows, ["Words", *words]]))


if __name__ == "__main__":
    main()
