import os
import re
import shutil
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import sfd_engine as api
from sfd_engine import kernel_cache
from sfd_engine.cli import main
from sfd_engine.examples import examples
from sfd_engine.parallel import worker_count

ROOT = Path(__file__).parents[2]


def imported_by(code):
    command = [sys.executable, "-c", f"import sys\n{code}\nprint(*sys.modules)"]
    return set(subprocess.run(command, check=True, capture_output=True, text=True).stdout.split())


def test_help_and_a_decode_import_only_what_they_need(example):
    run = "from sfd_engine.cli import main; main({!r}, standalone_mode=False)"
    assert not {"numpy", "rich"} & imported_by(run.format(["--help"]))
    heavy = {"PyQt6", "torch", "joblib", "scipy.signal", "scipy.stats", "praatio"}
    assert not heavy & imported_by(run.format(["decode", str(example.path)]))


@pytest.mark.parametrize("command", main.list_commands(None))
def test_every_command_has_help_and_a_place_in_the_manual(sfd, command):
    assert f"Usage: sfd {command}" in sfd(command, "--help").stdout
    assert f"sfd {command}" in (ROOT / "docs" / "command-line.md").read_text()


@pytest.mark.parametrize(
    "arguments",
    [
        "decode",
        "decode a.wav --method best",
        "decode a.wav --target femal",
        "decode a.wav --alpha -1",
        "decode a.wav --force target",
        "decode a.wav --type target:2-1:one",
        "decode a.wav --start 2 --end 1",
        "decode a.wav --also ctm",
        "decode a.wav --out o --also pdf",
        "evaluate . --room 0.3",
        "evaluate l.tsv --target female",
        "mix a.wav b.wav",
        "a.wav",
    ],
)
def test_wrong_usage_is_status_2_and_writes_nothing(sfd, tmp_path, arguments):
    assert sfd(*arguments.split(), status=2).stdout == ""
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("option", ["--model", "--target"])
def test_a_damaged_model_or_profile_is_one_line(sfd, clean_wav, option):
    Path("broken").write_bytes(b"PK\x03\x04 and no more")
    (line,) = sfd("decode", clean_wav, option, "broken", status=1).stderr.splitlines()
    assert "broken is damaged" in line


def test_sources_give_the_a_priori_mask(sfd):
    example = examples()[0]
    options = "--a-priori", "mask", "--json"
    assert "clean sources" in sfd("decode", example.path, *options, status=1).lines[0]["error"]
    line = sfd("decode", example.path, *options, "--sources", *example.source_paths).lines[0]
    heard = [word["word"] for word in line["talkers"][0]["words"]]
    assert api.word_errors(example.load().references[0], heard).errors <= 1
    assert "a priori mask" in line["notes"][0]


def test_examples_are_copied_and_sum_to_their_sources(sfd):
    assert len(sfd("examples").stdout.splitlines()) == len(examples()) >= 3
    for example in examples():
        recording = example.load()
        assert abs(recording.samples - sum(recording.sources)).max() < 1e-4
        assert len(recording.references) == 2
        assert "synthe" in example.title
        assert Path("examples", example.path.name).read_bytes() == example.path.read_bytes()


def test_processes_give_the_same_lines_in_the_same_order(sfd, example, clean_wav):
    files = example.path, "missing.wav", clean_wav, example.path
    serial = sfd("decode", *files, "--json", "-j", 1, status=1).lines
    assert sfd("decode", *files, "--json", "-j", 2, "--out", "out", status=1).lines == serial
    assert len(list(Path("out").iterdir())) == 3 * 6


def test_cores_are_used_when_there_is_enough_audio_and_memory(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 16)
    assert worker_count([3.0] * 1000) == 16
    assert worker_count([3.0] * 5) == 1
    assert worker_count([7200.0] * 10) == 2
    assert worker_count([3.0] * 5, jobs=3) == 3


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_keeps_what_is_finished_and_leaves_nothing_else(tmp_path, clean_wav, jobs):
    files = [shutil.copy(clean_wav, tmp_path / f"{n}.wav") for n in range(200)]
    out = tmp_path / "out"
    process = subprocess.Popen(
        [sys.executable, "-m", "sfd_engine", "decode", *files, "--json", "--out", out, "-j", jobs],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    first = process.stdout.readline()
    os.killpg(process.pid, signal.SIGINT)  # a terminal signals the workers too
    lines, errors = [first, *process.stdout], process.stderr.read()
    assert process.wait() == 130
    assert "Traceback" not in errors
    assert 1 <= len(lines) < len(files)
    assert len(list(out.iterdir())) == 6 * len(lines)


def test_kernels_have_a_cache_with_a_read_only_install_and_home(tmp_path, monkeypatch):
    (tmp_path / "home").touch()  # nothing can be made below a file, even by root
    monkeypatch.setattr(os, "environ", {"HOME": str(tmp_path / "home")})
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    kernel_cache.ensure_writable_cache()
    folder = Path(os.environ["NUMBA_CACHE_DIR"])
    assert folder.is_dir()
    assert not folder.is_relative_to(tmp_path)


def test_the_wheel_lists_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {".".join(p.parent.relative_to(ROOT).parts) for p in ROOT.glob("sfd_*/**/*.py")}
    assert {name for name in listed if ".resources" not in name} == found


def test_the_api_guide_runs_and_names_the_whole_api(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    guide, names = (ROOT / "docs" / "api.md").read_text(), {}
    for block in re.findall(r"```python\n(.*?)```", guide, re.DOTALL):
        exec(block, names)
    assert Path("out/woman-and-man.TextGrid").exists()
    for name in api.__all__:
        assert getattr(api, name) is not None
        assert re.search(rf"\b{name}\b", guide), name
