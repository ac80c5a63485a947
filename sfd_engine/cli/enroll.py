"""`sfd enroll`."""

from pathlib import Path

import click


@click.command("enroll", short_help="Make a speaker profile from recordings of one person.")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    metavar="NAME.speaker",
    help="The profile to write.",
)
@click.option("--name", help="The speaker's name in results.  [default: NAME]")
@click.option("--channel", type=click.IntRange(min=1), help="Read only this channel of each file.")
def command(files: tuple[Path, ...], output: Path, name: str | None, channel: int | None) -> None:
    """Make a speaker profile from recordings of one person speaking alone.

    Any words will do, and ten seconds of speech is enough. The profile holds that speech, so share
    it only as you would the recordings. Use it with `sfd decode --target NAME.speaker`.
    """
    from sfd_engine.audio.reading import AUDIO_SUFFIXES, read_recording
    from sfd_engine.features.grid import GRID
    from sfd_engine.speakers import ENOUGH_SPEECH_S, enroll, save_profile
    from sfd_engine.storage import protect

    protect(output, *files)
    if output.suffix.lower() in AUDIO_SUFFIXES:  # as `-o *.wav` gives, which would lose a recording
        raise click.BadParameter(f"{output} names audio: use NAME.speaker", param_hint="-o")
    profile = enroll((read_recording(file, channel) for file in files), name or output.stem)
    save_profile(profile, output)
    kept_s = len(profile.signal) / GRID.rate_hz
    advice = f"; {ENOUGH_SPEECH_S:g} s would be better" if kept_s < ENOUGH_SPEECH_S else ""
    click.echo(f"Wrote {output}: {profile.name}, {kept_s:.1f} s of speech{advice}", err=True)
