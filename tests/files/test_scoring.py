import csv
import shutil
from dataclasses import replace
from pathlib import Path

import meeteval
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sfd_engine as api
from sfd_engine.evaluation.items import read_items
from sfd_engine.evaluation.masks import mask_scores
from sfd_engine.evaluation.report import Report, Row
from sfd_engine.evaluation.scores import Scores
from sfd_engine.evaluation.users import click
from sfd_engine.evaluation.words import WordErrors, align, best_pairing

ROWS = [
    ("af_heart-10", "am_michael-12", 10),
    ("am_michael-12", "af_heart-10", 10),
    ("bf_emma-07", "af_sarah-13", -6),
]
strings = st.lists(st.sampled_from(["one", "two", "oh", "zero"]), max_size=7)


@pytest.fixture(scope="module")
def listed(tmp_path_factory, corpus_dir):
    """A list in a folder below its corpus."""
    folder = shutil.copytree(corpus_dir, tmp_path_factory.mktemp("listed") / "corpus") / "mixtures"
    folder.mkdir()
    lines = ["\t".join(map(str, row)) for row in [("target", "masker", "tir_db"), *ROWS]]
    (folder / "list.tsv").write_text("\n".join(lines))
    return folder / "list.tsv"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(strings, strings, strings, strings)
def test_errors_of_both_talkers_are_meetevals(first, second, one, other):
    texts = [" ".join(words) for words in (first, second, one, other)]
    expected = meeteval.wer.cp_word_error_rate(texts[:2], texts[2:])
    total = sum(best_pairing([first, second], [one, other])[1], WordErrors())
    assert (total.errors, total.words) == (expected.errors, expected.length)


def test_each_kind_of_error_is_counted_and_marked():
    heard = ["nine", "one", "six", "three", "[unknown]", "four"]
    found = align(["one", "two", "three", "four", "five"], heard)
    assert found.errors == WordErrors(substitutions=1, deletions=1, insertions=1, words=5)
    assert found.errors.accuracy == 40
    assert found.correct == (False, True, False, True, False, True)
    assert found.missed == ("five",)


@pytest.mark.parametrize(
    ("reference", "heard", "errors"),
    [("400", "four zero oh", 0), ("oh", "zero", 1), ("0 oh", "zero zero", 1), ("one 9", "19.", 0)],
)
def test_a_written_zero_is_either_word(reference, heard, errors):
    assert api.word_errors(reference.split(), heard.split()).errors == errors


def test_mask_scores_by_hand():
    mask, a_priori = np.array([[1, 1, 0, 1, 0, 0]], bool), np.array([[1, 1, 1, 0, 0, 0]], bool)
    energy = np.array([[1, 1, 6, 3, 1, 0]], float)
    scores = mask_scores(mask, a_priori, energy ** (1 / 6), np.array([[1, 1, 2, 2, 0, 0]]))
    assert (scores.by_cell.hit, scores.by_cell.false_alarm) == pytest.approx((200 / 3, 100 / 3))
    assert (scores.by_energy.hit, scores.by_energy.false_alarm) == pytest.approx((25, 75))
    assert scores.purity == pytest.approx(100 * 8 / 11)


@pytest.mark.parametrize("source", [0, 1])
def test_a_result_is_scored_as_the_source_that_it_resembles(example, made_up, source):
    scene = api.Scene(example)
    result = replace(made_up, soft_mask=scene.a_priori_mask(source).astype(np.float32))
    scores = api.score(scene, result)
    assert (scores.source, scores.target.words) == (source, len(example.references[source]))
    assert scores.masks.by_cell.hit_minus_fa == 100
    assert api.score(scene, result, criterion_db=6).masks.by_cell.false_alarm > 0


def test_intervals_resample_speakers_and_not_rows(listed):
    def row(item, wrong):
        return Row(item, scores=Scores(target=WordErrors(substitutions=wrong, words=10)))

    her, him, _ = read_items(listed)
    figures = Report(api.Settings(), (row(her, 0),) * 50 + (row(him, 4),) * 50).figures
    assert (figures["Target"].accuracy, figures["Target"].interval) == (80, (60, 100))
    assert (figures["Female targets"].accuracy, figures["Male targets"].accuracy) == (100, 60)


def test_a_report_names_its_cues_and_pools_its_rows(sfd, listed, utterances):
    text = sfd("evaluate", listed, "--out", "out").stdout
    assert "by gender in 2 rows, by profile in 1 rows" in text
    assert text.strip() == str(api.evaluate(listed))
    rows = list(csv.DictReader(Path("out/list.learned.csv").read_text().splitlines()))
    assert [row["target_reference"] for row in rows] == [
        " ".join(utterances[target].words) for target, _, _ in ROWS
    ]
    expected = sum(
        meeteval.wer.siso_word_error_rate(
            row["target_reference"], row["target"].replace("[unknown]", "")
        ).errors
        for row in rows
    )
    counts = next(line for line in text.splitlines() if line.startswith("Target   ")).split()
    assert (int(counts[1]), sum(map(int, counts[2:5]))) == (20, expected)


def test_heck_and_maos_tables_come_from_one_command(sfd, tmp_path, corpus_dir):
    Path("l.tsv").write_text("target\tmasker\ttir_db\naf_heart-01\tam_michael-01\t10\n")
    options = "--corpus", corpus_dir, "--tables", "heck-mao", "--out", "out"
    text = sfd("evaluate", "l.tsv", *options).stdout
    assert all(f"Table {number}" in text for number in (1, 2, 3, 4))
    assert {path.suffix for path in Path("out").iterdir()} == {".csv", ".svg"}


def test_each_cue_names_the_right_talker(listed):
    def loaded(**condition):
        return [i.load(api.Settings())[1] for i in read_items(listed, api.Condition(**condition))]

    first, second, third = loaded()
    assert (first.target, second.target, third.target.name) == ("female", "male", "bf_emma")
    assert [s.swapped for s in loaded(cue="louder")] == [False, False, True]
    assert loaded(enrol_masker=True)[0].masker.name == "am_michael"
    assert loaded(cue="absent")[2].target.name == "af_heart"
    item = read_items(listed)[2]
    assert item.pair.target not in item.enrolment


def test_the_room_has_a_tail_and_noise_at_the_stated_level(listed):
    def rendered(**condition):
        return read_items(listed, api.Condition(**condition))[0].load(api.Settings())[0]

    dry, room = rendered(), rendered(rt60_s=0.3, noise_db=15)
    assert room.duration_s - dry.duration_s == pytest.approx(0.3, abs=0.001)
    speech = sum(room.sources)
    assert speech.var() / (room.samples - speech).var() == pytest.approx(10**1.5, rel=0.02)
    np.testing.assert_array_equal(room.samples, rendered(rt60_s=0.3, noise_db=15).samples)
    assert len(rendered(alone=True).references) == 1


@pytest.mark.parametrize("user", ["worst", "guided"])
def test_simulated_users_force_fragments_to_their_true_source(example, user):
    decoder = api.Decoder(example, api.Settings(target="male"))  # the wrong talker
    before = decoder.decode()
    after = click(decoder, before, 0, user, 1, lambda stage, done: None)
    (fragment,) = np.unique(after.fragments[after.forced != 0])
    cells, energy = after.fragments == fragment, decoder.scene.ratemap**6
    share = energy[cells & decoder.scene.a_priori_mask()].sum() / energy[cells].sum()
    assert set(after.forced[cells]) == {api.TARGET if share > 0.5 else api.BACKGROUND}
    if user == "guided":
        assert fragment == api.doubtful_fragments(before)[0]
    else:
        assert before.mask[cells].mean().round() != (share > 0.5)
    assert fragment not in api.doubtful_fragments(after)


def test_a_folder_with_a_corrupt_file_is_scored_and_can_be_cancelled(sfd, tmp_path, clean_wav):
    for name, text in (("a", "6042197"), ("c", "one")):
        shutil.copy(clean_wav, f"{name}.wav")
        Path(f"{name}.txt").write_text(text)
    Path("b.wav").write_text("corrupt")
    report = sfd("evaluate", tmp_path, "--json", status=1).lines[0]
    assert (report["rows"], report["figures"]["Target"]["words"]) == (3, 8)
    assert "b.wav is not an audio file" in report["failed"][0]
    kept = []

    def progress(stage, done):
        if kept:
            raise api.Cancelled

    with pytest.raises(api.Cancelled):
        api.evaluate(tmp_path, progress=progress, on_row=kept.append)
    assert [row.name for row in kept] == ["a.wav"]


def test_every_method_is_compared_on_one_talker(example):
    rows = list(api.compare_methods(example, api.Settings(target="female")))
    assert [(row.method, row.error) for row in rows] == [(method, None) for method in api.METHODS]
    assert {(row.scores.source, row.scores.target.words) for row in rows} == {(0, 7)}
