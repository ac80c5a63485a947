"""Bonds between cells: how they are heard, joined across pieces, and how clicks follow them."""

import numpy as np
import pytest

from sfd_engine.basics import no_progress
from sfd_engine.features.ratemap import cell_energy
from sfd_engine.features.scene import Scene
from sfd_engine.features.spectrum import spectrum
from sfd_engine.fragments import hearing
from sfd_engine.fragments.spreading import with_forced
from sfd_engine.fragments.streams import separate
from sfd_engine.models.networks import load_networks

FRAMES = 300
LOW, MIDDLE, HIGH = slice(0, 20), slice(20, 40), slice(40, 64)


def clicked(first_share=0.5, label=1):
    """A click in the low band. The middle band is the other talker's, and the high one unknown."""
    masks = np.ones((2, FRAMES, 64), np.float32)
    masks[0], masks[1] = first_share, 1 - first_share
    bonds = np.zeros((FRAMES // 2, 64, 4), np.float32)
    bonds[:, LOW, 0], bonds[:, MIDDLE, 0], bonds[:, HIGH, 1] = 1, -1, 1
    forced = np.zeros((FRAMES, 64), np.int8)
    forced[20:36, :10] = label
    return with_forced(masks, bonds, np.ones((FRAMES, 64), np.float32), forced)


@pytest.mark.parametrize("label", [1, -1])
def test_a_click_pulls_its_own_talker_and_pushes_the_other(label):
    masks = clicked(label=label)[::label]
    assert (masks[0, 20:36, :10] == 1).all()
    assert (masks[0, 20:36, 10:20] > 0.8).all()
    assert (masks[0, 20:36, MIDDLE] < 0.2).all()
    assert (masks[0, :, HIGH] == 0.5).all()
    assert masks.sum(0) == pytest.approx(1)


def test_the_pull_fades_with_time():
    pulled = clicked()[0, 36::2, 15]
    assert (np.diff(pulled[:40]) < 0).all()
    assert pulled[-1] == pytest.approx(0.5, abs=1e-3)


def test_a_long_stretch_is_pulled_evenly():
    frames = 20001
    forced = np.zeros((frames, 64), np.int8)
    forced[:, :10] = 1
    bonds = np.full((frames // 2 + 1, 64, 4), 0.5, np.float32)
    masks = with_forced(np.full((2, frames, 64), 0.5), bonds, np.ones((frames, 64)), forced)
    assert 0.85 < masks[0, 100:-100, 30].min() == pytest.approx(masks[0, 100:-100, 30].max())


def test_cells_that_are_sure_stay_as_they_are():
    assert (clicked(first_share=0.0)[0, :, 10:] == 0).all()


def test_main_bonds_keep_the_products_of_bonds_of_low_rank():
    rng = np.random.default_rng(0)
    bonds = rng.normal(size=(5, 64, 3)) @ rng.normal(size=(3, 16))
    kept = hearing.main_bonds(bonds, rng.random((10, 64))).reshape(-1, hearing.BOND_SIZE)
    flat = bonds.reshape(-1, 16)
    np.testing.assert_allclose(kept @ kept.T, flat @ flat.T, atol=1e-8)


@pytest.mark.parametrize("speeds", [(0.9,), (0.9, 1.1)])
@pytest.mark.parametrize("frames", [221, 240])
def test_other_speeds_land_on_the_same_cells_in_either_order(example, monkeypatch, speeds, frames):
    networks, scene = load_networks(), Scene(example)
    signal, ratemap = scene.signal[: 80 * frames], scene.ratemap[:frames]
    plain = networks.streams(ratemap, spectrum(signal))[0]

    class Fickle:
        def streams(self, cells, bins):
            masks, bonds = networks.streams(cells, bins)
            return masks[::-1] if len(cells) > frames else masks, bonds

    monkeypatch.setattr(hearing, "SPEEDS", dict.fromkeys(speeds, 0.0))
    merged = hearing.hear(Fickle(), signal, ratemap, spectrum(signal))[0]
    assert 0 < np.average(np.abs(merged - plain)[0], weights=cell_energy(ratemap)) < 0.05


def test_bonds_tell_whether_cells_share_a_talker_across_the_seams_of_pieces(long):
    scene = Scene(long)
    streams = separate(scene, load_networks(), no_progress)
    truth = np.where(scene.a_priori_mask(), 1, -1) * cell_energy(scene.ratemap)
    assert len(streams.seams) > 3
    for seam in streams.seams:
        sides = [np.arange(seam - 60, seam), np.arange(seam, seam + 60)]
        before, after = (np.tensordot(truth[t], streams.bonds[t // 2], 2) for t in sides)
        assert before @ after > 0.8 * np.linalg.norm(before) * np.linalg.norm(after)
