"""`sfd make-list`."""

from pathlib import Path

import click

from sfd_engine.cli.terminal import ProgressBar


@click.command("make-list")
@click.argument("corpus", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    metavar="LIST.tsv",
    help="The list to write.",
)
@click.option(
    "--pairs",
    type=click.Choice(("cross", "same", "any")),
    default="cross",
    show_default=True,
    help="The genders of the pairs to keep.",
)
@click.option(
    "--tir",
    type=click.FloatRange(-100, 100),
    default=0.0,
    metavar="DB",
    help="The ratio of the target's energy to the masker's.  [default: 0]",
)
@click.option(
    "--neighbours",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    help="Pair each utterance with the next N in length.  [default: 1]",
)
@click.option("--words", metavar="W,W,...", help="Use only utterances that have no other words.")
def command(
    corpus: Path, output: Path, pairs: str, tir: float, neighbours: int, words: str | None
) -> None:
    """Make a mixture list for `sfd evaluate`, as Coy and Barker made their test set.

    The utterances are cut to their speech, ordered by length and paired with their neighbours.
    Each pair is listed twice, once with each talker as the target.
    """
    from sfd_engine.basics import SfdError
    from sfd_engine.corpus.lists import make_pairs, write_list
    from sfd_engine.corpus.reading import read_corpus
    from sfd_engine.corpus.transcripts import parse_words, same_word

    if output.suffix.lower() != ".tsv":  # which also keeps it off the corpus's own files
        raise click.BadParameter("a list's name must end in .tsv", param_hint="-o")
    utterances = [utterance for utterance in read_corpus(corpus) if utterance.words]
    if words:
        known = parse_words(words)
        utterances = [
            utterance
            for utterance in utterances
            if all(any(same_word(w, k) or same_word(k, w) for k in known) for w in utterance.words)
        ]
        if not utterances:
            raise SfdError(f"{corpus} has no utterance made of only those words: widen --words")
    with ProgressBar() as progress:
        rows = make_pairs(utterances, pairs, tir, neighbours, progress)
    write_list(output, rows)
    inside = output.resolve().is_relative_to(corpus.resolve())
    advice = "" if inside else f"; evaluate it with --corpus {corpus}"
    click.echo(f"Wrote {output}: {len(rows)} rows from {len(rows) // 2} pairs{advice}", err=True)
