import runpy
import shutil
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

import sfd_engine as api
from sfd_engine.corpus.lists import read_list
from sfd_engine.corpus.reading import read_speech
from sfd_engine.corpus.transcripts import DIGITS, parse_words, read_transcripts

LETTERS = {word: str(n) for n, word in enumerate(DIGITS)} | {"zero": "Z", "oh": "O"}


def write(folder, **tables):
    for name, text in tables.items():
        (folder / name.replace("_", ".")).write_bytes(text.encode())


def aurora_tree(folder, utterances):
    """Headerless big-endian files, named as in Aurora 2."""
    folder.mkdir(parents=True)
    for utterance in utterances:
        speaker = (utterance.gender + utterance.speaker[3:5]).upper()
        name = f"{speaker}_{''.join(map(LETTERS.get, utterance.words))}A.08"
        soundfile.read(utterance.path, dtype="int16")[0].astype(">i2").tofile(folder / name)


@pytest.mark.parametrize("text", ["four one nine", "4 1 9", "419", " Four, ONE-nine.\r\n", "4-19"])
def test_words_however_they_are_written(text):
    assert parse_words(text) == ("four", "one", "nine")


def test_transcripts_from_windows_and_from_exports(tmp_path):
    write(tmp_path, a_txt="\ufeff# a note\r\nTarget: 41\r\n\r\nDon’t [noise] stop\r\n")
    assert read_transcripts(tmp_path / "a.txt") == (("four", "one"), ("don't", "[noise]", "stop"))


def test_a_kaldi_directory_saved_on_windows_is_the_same(tmp_path, corpus_dir, utterances):
    shutil.copytree(corpus_dir, copy := tmp_path / "Müller 实验")
    for name in ("wav.scp", "text", "utt2spk", "spk2gender", "words.ctm"):
        lines = [line.split(" ", 1) for line in (copy / name).read_text().splitlines()]
        if name == "text":
            lines = [(k, "".join(LETTERS[w] for w in v.split())) for k, v in lines]
            lines = [(k, v.replace("Z", "0").replace("O", "0")) for k, v in lines]
        elif name in ("spk2gender", "words.ctm"):
            lines = [(key, value.upper()) for key, value in lines]
        (copy / name).write_text("\ufeff" + "".join(f"{k}\t{v} \r\n\r\n" for k, v in lines))
    for read, clean in zip(api.read_corpus(copy), utterances.values(), strict=True):
        assert vars(read) == vars(clean) | {"path": copy / "audio" / clean.path.name}


@pytest.mark.parametrize("ctm", ["u2 1 0.25 0.5 two", "rec 1 1.25 0.5 two"])
def test_segments_with_times_by_utterance_or_by_recording(tmp_path, clean_wav, ctm):
    write(tmp_path, wav_scp=f"rec {clean_wav}", text="u1 one\nu2 two", words_ctm=ctm)
    write(tmp_path, segments="u1 rec 0 1\nu2 rec 1.0 2.5")
    first, second = api.read_corpus(tmp_path)
    assert (first.times_s, second.times_s) == ((), ((0.25, 0.75),))
    expected = soundfile.read(clean_wav, dtype="float32")[0][10000:14000]
    np.testing.assert_array_equal(read_speech(second).samples, expected)


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"wav_scp": "u1 touch ran |"}, r"wav.scp, line 1 is a shell pipe"),
        ({"text": "u1 one\n\nu2 two"}, "text, line 3: u2 has no audio"),
        ({"text": "u1 one\nu1 two"}, "line 2: u1 is listed twice"),
        ({"spk2gender": "u1 x"}, "write f or m"),
        ({"words_ctm": "u1 1 0,5 1 one"}, "words.ctm, line 1 is not"),
        ({"segments": "u1 u1 0"}, "segments, line 1 is not"),
    ],
)
def test_faults_in_tables_name_their_line(tmp_path, monkeypatch, tables, message):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, **{"wav_scp": "u1 a.wav", "text": "u1 one"} | tables)
    with pytest.raises(api.SfdError, match=message):
        api.read_corpus(tmp_path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("name", "speaker", "gender"),
    [
        ("test/woman/ak/3z8oa.wav", "woman-ak", "f"),
        ("TRAIN/MAN/AE/3Z8OB.WAV", "man-ae", "m"),
        ("testa/clean1/FAK_3Z8OA.08", "fak", "f"),
    ],
)
def test_names_in_tidigits_and_aurora(tmp_path, name, speaker, gender):
    (tmp_path / name).parent.mkdir(parents=True)
    (tmp_path / name).touch()
    (found,) = api.read_corpus(tmp_path)
    assert (found.speaker, found.gender) == (speaker, gender)
    assert found.words == ("three", "zero", "eight", "oh")


def test_a_transcript_overrules_a_name_that_only_looks_like_auroras(tmp_path):
    (tmp_path / "fox_12a.wav").touch()
    (tmp_path / "fox_12a.txt").write_text("yes")
    assert [(u.words, u.gender) for u in api.read_corpus(tmp_path)] == [(("yes",), None)]


def test_a_folder_of_transcribed_files_is_listed_and_evaluated(sfd, tmp_path, utterances):
    (folder := tmp_path / "mine").mkdir()
    for key in (f"{voice}-0{n}" for voice in ("af_heart", "am_michael") for n in range(4)):
        shutil.copy(utterances[key].path, folder / f"{key[3:]}.FLAC")
        (folder / f"{key[3:]}.txt").write_text(" ".join(utterances[key].words))
    assert "--pairs any" in sfd("make-list", folder, "-o", "mine/l.tsv", status=1).stderr
    sfd("make-list", folder, "-o", "mine/l.tsv", "--pairs", "any", "--tir", 10)
    report = sfd("evaluate", "mine/l.tsv", "--json").lines[0]
    assert report["cues"] == {"profile": report["rows"]}
    (folder / "heart-00.txt").unlink()
    assert "heart-00.FLAC has no transcript" in sfd("evaluate", "mine/l.tsv", status=1).stderr


def test_three_commands_give_table_1_from_an_aurora_tree(sfd, tmp_path, utterances):
    voices = [u for u in utterances.values() if u.speaker in ("af_heart", "am_michael")]
    aurora_tree(tmp_path / "train" / "clean", voices)
    aurora_tree(tmp_path / "testa" / "clean1", [u for u in voices if u.id[-2:] in ("01", "10")])
    sfd("train", "train/clean", "-o", "aurora.model")
    sfd("make-list", "testa/clean1", "-o", "cross.tsv")
    options = "--corpus", "testa/clean1", "--model", "aurora.model", "--tables", "coy-barker"
    lines = sfd("evaluate", "cross.tsv", *options, "--out", "out").stdout.splitlines()
    assert len([line for line in lines if "pitch" in line]) == 4
    a_priori = next(line for line in lines if line.startswith("A priori mask")).split()
    assert float(a_priori[5]) > 80
    assert len((tmp_path / "out" / "table-1.csv").read_text().splitlines()) == 6


def test_pairs_are_neighbours_in_length_and_come_both_ways(sfd, corpus_dir, utterances):
    sfd("make-list", corpus_dir, "-o", "l.tsv", "--tir", -2.5)
    order = sorted(utterances.values(), key=lambda u: (len(read_speech(u).samples), u.id))
    crossed = [(a, b) for a, b in pairwise(order) if a.gender != b.gender]
    pairs = read_list("l.tsv", corpus_dir).pairs
    assert [(p.target, p.masker) for p in pairs] == [
        p for a, b in crossed for p in ((a, b), (b, a))
    ]
    assert {pair.tir_db for pair in pairs} == {-2.5}


@pytest.mark.parametrize(
    "text",
    [
        "target\tmasker\ttir_db\naf_heart-01\tbf_emma-02\t-2.5\n",
        "\ufeffTarget\tMasker\tTIR_dB\r\n\r\nAF_HEART-01\tbf_emma-02 \t-2.5\r\n\t\t\r\n",
        'My list\ntir_db;note;masker;target\n-2,5;"a; b";bf_emma-02;af_heart-01',
        "target,masker,TIR (dB)\naf_heart-01,bf_emma-02,-2.5 dB",
        "target  masker  tir_db\naf_heart-01   bf_emma-02  -2.5",
    ],
)
def test_lists_as_editors_and_spreadsheets_save_them(tmp_path, corpus_dir, text):
    write(tmp_path, l_tsv=text)
    (pair,) = read_list(tmp_path / "l.tsv", corpus_dir).pairs
    assert (pair.target.id, pair.masker.id, pair.tir_db) == ("af_heart-01", "bf_emma-02", -2.5)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("af_heart-01\tnobody\t0", "line 2: 'nobody' is not in"),
        ("af_heart-01\tbf_emma-02\tloud", "line 2: the ratio is 'loud'"),
        ("af_heart-01\tbf_emma-02", "line 2 lacks a cell"),
        ("", "lists no mixtures"),
    ],
)
def test_faults_in_lists_name_their_line(tmp_path, corpus_dir, row, message):
    write(tmp_path, l_tsv=f"target\tmasker\ttir_db\n{row}")
    with pytest.raises(api.SfdError, match=message):
        read_list(tmp_path / "l.tsv", corpus_dir)


def test_the_benchmark_is_rebuilt_from_a_tree_named_like_an4(tmp_path, speech):
    script = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "rebuild_an4.py"))
    an4, tables = tmp_path / "an4", tmp_path / "tables"
    for folder in (an4 / "etc", an4 / "wav" / "an4_clstk" / "fash", tables / "test"):
        folder.mkdir(parents=True)
    wide = soxr.resample(speech.samples, 8000, 16000)
    soundfile.write(an4 / "wav/an4_clstk/fash/an251-fash-b.sph", wide, 16000, format="NIST")
    (an4 / "etc/an4_train.transcription").write_text("<s> SIX OH </s> (an251-fash-b)\n")
    (tables / "speakers.tsv").write_text("speaker\tgender\tset\nfash\tf\ttest\n")
    (tables / "cut-times.tsv").write_text("utterance\ttimes\nfash-an251\t0.30-0.70 0.70-1.10\n")
    (tables / "test/l.tsv").write_text("target\tmasker\ttir_db\nfash-an251\tfash-an251\t0\n")
    script["rebuild"](an4, tmp_path / "out", tables)
    target = read_list(tmp_path / "out/an4-test/mixtures/l.tsv").pairs[0].target
    assert (target.words, target.gender) == (("six", "oh"), "f")
    assert np.corrcoef(read_speech(target).samples, speech.samples[2400:8800])[0, 1] > 0.99


def test_the_shipped_lists_keep_to_their_own_speakers():
    tables = Path(__file__).parents[2] / "benchmarks" / "an4"
    sets = {line.split()[0]: line.split()[2] for line in (tables / "speakers.tsv").open()}
    timed = {line.split()[0] for line in (tables / "cut-times.tsv").open()}
    lists = sorted(tables.glob("*/*.tsv"))
    assert len(lists) == 6
    for path in lists:
        keys = {key for line in path.read_text().splitlines()[1:] for key in line.split()[:2]}
        assert keys <= timed
        assert {sets[key.split("-")[0]] for key in keys} == {path.parent.name}
        assert keys.isdisjoint((path.parent / "enrolment").read_text().split())
