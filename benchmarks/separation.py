"""The SI-SDR gain of each method's resynthesised target over the mixture, in dB.

    python benchmarks/separation.py an4-test/mixtures/*.tsv

The target is given as `sfd evaluate` gives it. SI-SDR is that of Le Roux and others (2019).
"""

from pathlib import Path

import click
import numpy as np

from sfd_engine.audio.resynthesis import resynthesise
from sfd_engine.evaluation.items import Item, read_items
from sfd_engine.evaluation.printing import aligned
from sfd_engine.features.scene import Scene
from sfd_engine.methods.decoder import decode
from sfd_engine.methods.settings import METHODS, Settings

A_PRIORI = "a priori mask"


def si_sdr_db(estimate: np.ndarray, source: np.ndarray) -> float:
    wanted = source * (estimate @ source) / (source @ source)
    return float(10 * np.log10((wanted @ wanted) / np.sum(np.square(estimate - wanted))))


def gain_db(item: Item, method: str) -> float:
    """NaN if the method gives no target, as after "no match"."""
    recording, settings = item.load(Settings("plain" if method == A_PRIORI else method))
    scene = Scene(recording)
    mask = scene.a_priori_mask() if method == A_PRIORI else decode(scene, settings).soft_mask
    if not mask.any():
        return np.nan
    source = recording.sources[0]
    return si_sdr_db(resynthesise(recording, mask), source) - si_sdr_db(recording.samples, source)


@click.command(help=__doc__)
@click.argument("lists", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--every", default=3, show_default=True, help="Take one row in so many.")
def main(lists: tuple[Path, ...], every: int) -> None:
    items = [read_items(path)[::every] for path in lists]
    rows = [["", *(f"{p.stem} ({len(own)} rows)" for p, own in zip(lists, items, strict=True))]]
    for method in (*METHODS, A_PRIORI):
        rows.append([method])
        for own in items:
            gains = np.array([gain_db(item, method) for item in own])
            empty = np.isnan(gains).sum()
            rows[-1].append(f"{np.nanmean(gains):.1f}" + f" ({empty} empty)" * bool(empty))
    click.echo(aligned(rows))


if __name__ == "__main__":
    main()
