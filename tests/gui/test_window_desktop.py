"""The real program on a real X server, where a start can fail that passes offscreen."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from sfd_engine.saved import load_analysis

_PATIENCE_S = 240


def until(find):
    deadline = time.monotonic() + _PATIENCE_S
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return found


@pytest.fixture
def desktop(tmp_path):
    """A function that starts a program on a screen of its own, and one that drives that screen."""
    if not all(map(shutil.which, ("Xvfb", "openbox", "xdotool"))):
        pytest.skip("needs Xvfb, openbox and xdotool")
    environment = os.environ | {"XDG_DATA_HOME": str(tmp_path), "QT_QPA_PLATFORM": "xcb"}
    with ExitStack() as running:

        def launch(*command, **options):
            process = running.enter_context(subprocess.Popen(command, env=environment, **options))
            running.callback(
                lambda: process.kill() if command[0] == sys.executable else process.terminate()
            )
            return process

        def xdotool(*arguments):
            command = ["xdotool", *map(str, arguments)]
            return subprocess.run(command, env=environment, capture_output=True, text=True).stdout

        server = launch(
            "Xvfb",
            "-displayfd",
            "1",
            "-noreset",
            "-screen",
            "0",
            "1280x720x24",
            stdout=subprocess.PIPE,
        )
        environment["DISPLAY"] = f":{int(server.stdout.readline())}"
        launch("openbox", stderr=subprocess.DEVNULL)
        until(lambda: xdotool("get_num_desktops"))
        yield launch, xdotool


def test_sfd_starts_takes_a_click_and_recovers_it_after_being_killed(desktop, tmp_path):
    launch, xdotool = desktop
    program = launch(sys.executable, "-m", "sfd_engine", stderr=subprocess.PIPE)

    def titled(pattern):
        assert program.poll() is None, program.stderr.read()
        return xdotool("search", "--onlyvisible", "--name", pattern).split()

    def clicked():
        for x in (560, 600, 700):
            if not titled(r"\* .* SFD"):
                xdotool("mousemove", x, 420, "click", 1, "sleep", 0.3)
        return titled(r"\* .* SFD")

    until(lambda: titled("woman and a man"))
    until(clicked)
    (copy,) = until(lambda: list(tmp_path.glob("sfd/recovery/*/labels.sfd")))
    assert load_analysis(copy).forced.any()
    program.kill()
    assert b"Traceback" not in program.communicate()[1]
    until(lambda: not xdotool("search", "--name", "SFD"))

    program = launch(sys.executable, "-m", "sfd_engine", stderr=subprocess.PIPE)
    until(lambda: titled(r"woman and a man.*\* .* SFD"))
    xdotool("key", "shift+r", "ctrl+q")
    until(lambda: titled("^SFD$"))
    xdotool("key", "alt+d")
    assert program.wait(_PATIENCE_S) == 0 and b"Traceback" not in program.stderr.read()
    assert not copy.exists()


def test_the_window_is_up_before_the_heavy_libraries_load(tmp_path):
    script = (
        "import sys, pathlib; from sfd_gui.app import *; app = application(); "
        "window = MainWindow(pathlib.Path(sys.argv[1])); window.show(); app.processEvents(); "
        "print(sorted({'numba', 'onnxruntime', 'scipy', 'torch'} & sys.modules.keys()))"
    )
    command = [sys.executable, "-c", script, tmp_path]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "[]\n"


@pytest.mark.parametrize("scale", ["1.5", "2"])
def test_clicks_land_on_their_cells_at_other_scales(scale):
    tests = Path(__file__).with_name("test_window_gestures.py")
    command = [sys.executable, "-m", "pytest", "-q", tests, "-k", "lasso_forces"]
    environment = os.environ | {"QT_SCALE_FACTOR": scale}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert "1 passed" in done.stdout, done.stdout
