"""What each part of the search over groups adds, on a mixture list.

python benchmarks/group_search.py an4-test/mixtures/same-0db.tsv
python benchmarks/group_search.py DEV_LIST --fit     (the weights of the cues, for new networks)
"""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np
from sklearn.linear_model import LogisticRegression

from sfd_engine.audio.mixing import mix
from sfd_engine.basics import no_progress
from sfd_engine.corpus.lists import read_list
from sfd_engine.corpus.reading import read_speech
from sfd_engine.evaluation.words import WordErrors, best_pairing
from sfd_engine.features.scene import Scene
from sfd_engine.fragments.groups import find_groups
from sfd_engine.fragments.hearing import SPEEDS, audibility
from sfd_engine.fragments.streams import separate, turned
from sfd_engine.methods.network_words import decode_talkers
from sfd_engine.methods.result import Talker
from sfd_engine.methods.settings import Settings
from sfd_engine.methods.talkers import assign
from sfd_engine.models.networks import load_networks
from sfd_engine.search.chain import label_chain


@click.command(help=__doc__)
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--fit", is_flag=True, help="Print the logistic regression instead.")
def main(path: Path, fit: bool) -> None:
    networks = load_networks()
    pairs = {frozenset((p.target.id, p.masker.id)): p for p in read_list(path).pairs}
    errors: dict[str, WordErrors] = defaultdict(WordErrors)
    links = []
    for pair in pairs.values():
        scene = Scene(mix(read_speech(pair.target), read_speech(pair.masker), pair.tir_db))
        streams = separate(scene, networks, no_progress)
        groups = find_groups(streams, scene.ratemap)
        lean = (streams.masks[0] - streams.masks[1]) * audibility(scene.ratemap)
        agreement = np.where(scene.a_priori_mask(), lean, -lean).sum(1)
        truth = np.where(np.add.reduceat(agreement, groups.edges[:-1]) >= 0, 1, -1)
        links.append(np.c_[groups.cues, np.diff(truth) == 0])
        no_pitch = replace(groups, holds=np.full_like(groups.holds, groups.holds.mean()))
        variants = {
            "No search": np.ones_like(truth),
            "Voices alone": assign(no_pitch, Settings(), streams.space.female).signs,
            "Continuity and pitch": label_chain(0.0 * truth, groups.holds).signs,
            "Continuity, pitch, voices": assign(groups, Settings(), streams.space.female).signs,
            "A priori labels": truth,
        }
        with patch.dict(SPEEDS, clear=True):
            masks = {"One hearing, no search": separate(scene, networks, no_progress).masks}
        for name, signs in variants.items():
            masks[name] = turned(streams.masks, np.repeat(signs, np.diff(groups.edges)))
        for name, both in masks.items():
            timelines = decode_talkers(networks, scene.ratemap, both)
            said = [[word.word for word in Talker(words).words] for words in timelines]
            errors[name] += sum(best_pairing(scene.recording.references, said)[1], WordErrors())
    if fit:
        table = np.vstack(links)
        model = LogisticRegression().fit(table[:, :-1], table[:, -1])
        print(model.intercept_.round(2), model.coef_[0].round(2))
    else:
        for name, total in errors.items():
            print(f"{name:34}{total.accuracy:6.1f}%")


if __name__ == "__main__":
    main()
