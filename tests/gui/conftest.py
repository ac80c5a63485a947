"""A real window on an empty home folder, with a sound card that records what it is given."""

import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from PyQt6.QtCore import QEvent, Qt
from PyQt6.QtWidgets import QApplication, QDialog
from window_user import User

from sfd_engine.examples import examples
from sfd_gui.app import application
from sfd_gui.main_window import MainWindow


class SoundCard:
    """Stands in for the `sounddevice` module. It plays ten times as fast as a real one."""

    PortAudioError = type("PortAudioError", (Exception,), {})
    rate_hz = 48000

    def __init__(self):
        self.present = True
        self.sounds = []

    def query_devices(self, kind):
        if not self.present:
            raise self.PortAudioError("Error querying device -1")
        return {"default_samplerate": float(self.rate_hz)}

    def OutputStream(self, samplerate, **_):
        assert samplerate == self.rate_hz
        return self

    def __enter__(self):
        self.sounds.append([])
        return SimpleNamespace(write=self._write, latency=0.0)

    def __exit__(self, *_):
        pass

    def _write(self, samples):
        self.sounds[-1].append(samples)
        time.sleep(len(samples) / self.rate_hz / 10)

    @property
    def last(self):
        return np.concatenate(self.sounds[-1])


@pytest.fixture
def sound_card(monkeypatch):
    card = SoundCard()
    monkeypatch.setitem(sys.modules, "sounddevice", card)
    return card


@pytest.fixture
def start(qtbot, tmp_path, sound_card, monkeypatch):
    """A function that starts the window on some files, and returns its user."""
    monkeypatch.setenv("HOME", str(tmp_path))
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    application()
    windows = []

    def start(*paths, home=tmp_path / "home", settle=True):
        window = MainWindow(home)
        windows.append(window)
        window.setWindowState(Qt.WindowState.WindowNoState)
        window.resize(1280, 720)
        window.show()
        qtbot.waitExposed(window)
        window.start(list(paths))
        user = User(qtbot, window)
        if settle:
            user.settle()
        return user

    yield start
    for window in windows:
        for dialog in window.findChildren(QDialog):
            dialog.hide()
        window.close_anyway()
        assert window.workspace.jobs.wait(120)
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def user(start):
    """Somebody who has just started the window on its examples."""
    return start()


@pytest.fixture
def mixture_path():
    return examples()[0].path


@pytest.fixture
def write_wav(tmp_path):
    def write_wav(name, samples, rate_hz=8000, **options):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        soundfile.write(path, samples, rate_hz, **options)
        return path

    return write_wav
