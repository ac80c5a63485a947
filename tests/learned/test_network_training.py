import numpy as np
import parselmouth
import pytest
from click.testing import CliRunner

from sfd_engine.basics import SfdError, no_progress
from sfd_engine.cli import main
from sfd_engine.features.ratemap import cell_energy
from sfd_engine.features.scene import Scene
from sfd_engine.features.spectrum import spectrum
from sfd_engine.methods.decoder import decode
from sfd_engine.methods.settings import Settings
from sfd_engine.models.classes import SILENCE_CLASS
from sfd_engine.models.networks import Networks
from sfd_engine.training.networks.effects import change_voice
from sfd_engine.training.networks.recipe import load_mixer


@pytest.fixture(scope="module")
def mixer(corpus_dir):
    return load_mixer([corpus_dir], [1], None, {"bf_emma"}, no_progress)


def pitch_hz(samples):
    track = parselmouth.Sound(samples, 8000).to_pitch().selected_array["frequency"]
    return np.median(track[track > 0])


def test_a_new_voice_has_the_pitch_asked_for(example):
    speech = Scene(example).source_signals[0]
    changed = change_voice(speech, 1.2, 0.95, np.ones(129))
    assert pitch_hz(changed) / pitch_hz(speech) == pytest.approx(1.2, rel=0.03)


def test_a_speakers_pitch_is_near_praats(mixer):
    for speaker in mixer.speakers:
        speech = np.concatenate([clip.signal for clip in speaker.clips])
        assert speaker.pitch_hz == pytest.approx(pitch_hz(speech), rel=0.12)


def test_labels_fall_where_their_talker_has_the_energy(mixer):
    batch = mixer.batch(np.random.default_rng(0), 6000)
    energy = (batch["shares"][:, :2] * cell_energy(batch["ratemap"])[:, None]).sum(-1)
    assert energy[batch["states"] == SILENCE_CLASS].sum() < 0.05 * energy.sum()
    assert "bf_emma" not in {speaker.name for speaker in mixer.speakers}


@pytest.mark.train
def test_a_resumed_run_equals_an_unbroken_one_and_exports_what_it_trained(
    corpus_dir, example, tmp_path
):
    import torch

    from sfd_engine.training.networks.layers import Grouping

    for folder, until in (("whole", "2"), ("resumed", "1"), ("resumed", "2")):
        options = ["-o", str(tmp_path / folder), "--steps", "2", "--until", until]
        run = CliRunner().invoke(main, ["train-networks", str(corpus_dir), *options])
        assert run.exit_code == 0, run.output
    networks = Networks(tmp_path / "resumed")
    assert networks.hash == Networks(tmp_path / "whole").hash
    assert decode(example, Settings(model=tmp_path / "resumed")).model_hash == networks.hash

    average, prefix = torch.load(tmp_path / "whole" / "checkpoint.pt")[2], "module.grouping."
    grouping = Grouping()
    grouping.load_state_dict({k.removeprefix(prefix): v for k, v in average.items() if prefix in k})
    scene = Scene(example)
    inputs = scene.ratemap[:150], spectrum(scene.signal)[:75]
    with torch.no_grad():
        logits, expected_bonds = grouping(*(torch.from_numpy(x[None]) for x in inputs))
    masks, bonds = networks.streams(*inputs)
    np.testing.assert_allclose(masks, logits.softmax(1)[0, :2], atol=1e-3)
    np.testing.assert_allclose(bonds, expected_bonds[0], atol=1e-3)


@pytest.mark.train
def test_the_grouping_loss_does_not_depend_on_the_order_of_the_talkers(mixer):
    import torch

    from sfd_engine.training.networks import losses

    torch.manual_seed(0)
    networks = losses.Networks(mixer.voice_count)
    rng = np.random.default_rng(1)
    batch = {k: torch.from_numpy(v) for k, v in mixer.batch(rng, 400).items()}
    with torch.no_grad():
        straight, swapped, wrong = (
            networks({**batch, "shares": batch["shares"][:, order]}, rng)["grouping"].item()
            for order in ([0, 1, 2], [1, 0, 2], [2, 1, 0])
        )
    assert swapped == pytest.approx(straight)
    assert wrong != pytest.approx(straight)


@pytest.mark.train
def test_the_bond_loss_equals_the_sum_over_all_pairs_of_cells():
    import torch

    from sfd_engine.training.networks import losses

    rng = np.random.default_rng(0)
    bonds, weights = rng.normal(0, 0.4, (6, 5, 3)), rng.random((6, 5))
    shares = rng.dirichlet([1, 1, 1], (6, 5)).transpose(2, 0, 1)
    given = bonds, shares.repeat(2, 1), weights.repeat(2, 0)
    found = losses.bond_loss(*(torch.tensor(x[None], dtype=torch.float32) for x in given))

    steps, lean, flat = np.arange(30) // 5, (shares[0] - shares[1]).ravel(), bonds.reshape(30, 3)
    nearness = np.exp(-np.abs(steps[:, None] - steps) / losses._BOND_STEPS) + losses._FAR_BOND
    errors = (flat @ flat.T - np.outer(lean, lean)) ** 2
    expected = np.average(errors, weights=nearness * np.outer(weights, weights))
    assert found.item() == pytest.approx(expected, rel=1e-4)


@pytest.mark.train
def test_training_goes_on_from_a_checkpoint_that_lacks_some_layers(mixer, tmp_path):
    import torch

    from sfd_engine.training.networks.loop import Recipe, train
    from sfd_engine.training.networks.losses import Networks as Trained

    older = {k: v for k, v in Trained(mixer.voice_count).state_dict().items() if "bond" not in k}
    averaged = {f"module.{key}": value for key, value in older.items()}
    torch.save([7, older, averaged, {}, {}, {}], tmp_path / "checkpoint.pt")
    with pytest.raises(SfdError, match="at least 2007 steps"):
        train(mixer, Recipe(7), tmp_path, no_progress)
    assert not list(tmp_path.glob("*.onnx"))
    train(mixer, Recipe(2007, batch_frames=400), tmp_path, no_progress, until=8)
    step, newer, *_ = torch.load(tmp_path / "checkpoint.pt")
    assert (step, "grouping.bond_head.weight" in newer) == (8, True)
    moved = (newer["grouping.enter.weight"] - older["grouping.enter.weight"]).abs().max()
    assert 0 < moved < 0.01
