import numpy as np
import parselmouth
import pytest
from click.testing import CliRunner

from sfd_engine.basics import no_progress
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


def test_a_new_voice_has_the_pitch_asked_for(example):
    def pitch_hz(samples):
        track = parselmouth.Sound(samples, 8000).to_pitch().selected_array["frequency"]
        return np.median(track[track > 0])

    speech = Scene(example).source_signals[0]
    changed = change_voice(speech, 1.2, 0.95, np.ones(129))
    assert pitch_hz(changed) / pitch_hz(speech) == pytest.approx(1.2, rel=0.03)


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
        expected = grouping(*(torch.from_numpy(x[None]) for x in inputs)).softmax(1)[0, :2]
    assert networks.masks(*inputs) == pytest.approx(expected.numpy(), abs=1e-3)


@pytest.mark.train
def test_the_grouping_loss_does_not_depend_on_the_order_of_the_talkers(mixer):
    import torch

    from sfd_engine.training.networks import losses

    torch.manual_seed(0)
    networks = losses.Networks(mixer.voice_count)
    batch = {k: torch.from_numpy(v) for k, v in mixer.batch(np.random.default_rng(1), 400).items()}
    with torch.no_grad():
        straight, swapped, wrong = (
            networks({**batch, "shares": batch["shares"][:, order]})["grouping"].item()
            for order in ([0, 1, 2], [1, 0, 2], [2, 1, 0])
        )
    assert swapped == pytest.approx(straight)
    assert wrong != pytest.approx(straight)
