"""`sfd mix`."""

from pathlib import Path

import click

_PATH = click.Path(path_type=Path, readable=False)


@click.command("mix")
@click.argument("target", type=_PATH)
@click.argument("masker", type=_PATH)
@click.option(
    "--tir",
    type=click.FloatRange(-100, 100),
    default=0.0,
    metavar="DB",
    help="The ratio of the target's energy to the masker's.  [default: 0]",
)
@click.option("-o", "--output", required=True, type=_PATH, metavar="OUT.wav", help="The mixture.")
@click.option("--keep-silence", is_flag=True, help="Do not cut the silence around each talker.")
@click.option("--sources", is_flag=True, help="Also write OUT-1.wav and OUT-2.wav, its two parts.")
def command(
    target: Path, masker: Path, tir: float, output: Path, keep_silence: bool, sources: bool
) -> None:
    """Mix two recordings as Coy and Barker do.

    Each is cut to its speech, the shorter is padded equally at both ends, and the masker is scaled
    to the ratio. The mixture has the lower of the two sample rates, and never clips.
    """
    from sfd_engine.audio.mixing import end_pointed, mix
    from sfd_engine.audio.reading import read_recording
    from sfd_engine.audio.writing import write_audio
    from sfd_engine.storage import protect

    paths = [output, *(output.with_stem(f"{output.stem}-{n}") for n in (1, 2) if sources)]
    for path in paths:
        protect(path, target, masker)
    talkers = [read_recording(path) for path in (target, masker)]
    first, second = talkers if keep_silence else map(end_pointed, talkers)
    mixture = mix(first, second, tir)
    for path, samples in zip(paths, (mixture.samples, *mixture.sources), strict=False):
        write_audio(path, [samples], mixture.rate_hz)
    click.echo(f"Wrote {output}: {mixture.duration_s:.2f} s at {mixture.rate_hz} Hz", err=True)
