"""What users stored with a released version opens whole."""

from pathlib import Path

import pytest

import sfd_engine as api
from sfd_engine.bundled import resource

RELEASED = Path(__file__).parents[1] / "data" / "released"


def test_an_analysis_keeps_its_words_masks_and_edits():
    analysis = api.load_analysis(RELEASED / "0.1.0.sfd")
    result = analysis.result
    assert [talker.transcript for talker in result.talkers] == ["one one", "one six three"]
    assert (result.soft_mask.sum(), result.other_mask.sum()) == pytest.approx((2456.475, 3221.417))
    assert (result.fragments.max(), (analysis.forced != 0).sum()) == (22, 220)
    assert (analysis.settings.target, analysis.view) == ("female", {"zoom": [0, 1]})
    again = analysis.decode()
    assert again.target.words[-1] == api.Word("nine", 0.8, 0.95, 1.0, True)
    assert not again.mask[analysis.forced != 0].any()


def test_a_profile_still_finds_its_speaker(mixed):
    recording = mixed("af_heart-12", "am_fenrir-12")
    profile = api.load_profile(RELEASED / "0.1.0.speaker")
    result = api.decode(recording, api.Settings(target=profile))
    assert (result.choice.speaker, len(profile.signal)) == ("her", 36240)
    assert result.target.transcript == " ".join(recording.references[0])


@pytest.mark.train
def test_networks_without_bonds_or_a_cohort_still_decode(example, tmp_path):
    import onnx

    for name, outputs in (("grouping", 1), ("acoustic", 1), ("voice", 2)):
        network = onnx.load(resource("models", f"{name}.onnx"))
        del network.graph.output[outputs:]
        onnx.save(network, tmp_path / f"{name}.onnx")
    profile = api.enroll([api.Recording(example.sources[1], example.rate_hz)] * 2, "him")
    decoder = api.Decoder(example, api.Settings(target=profile, model=tmp_path))
    result = decoder.decode()
    assert [t.transcript for t in result.talkers] == [" ".join(r) for r in example.references[::-1]]
    fragment = api.doubtful_fragments(result)[0]
    after = decoder.decode(api.force_fragment(result, fragment, api.TARGET))
    assert after.mask[result.fragments == fragment].all()
