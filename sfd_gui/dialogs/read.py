"""Choosing a file's channel, a range of it, or the format of raw audio."""

from pathlib import Path

from PyQt6.QtWidgets import QWidget

from sfd_engine.audio.reading import LONGEST_S, AudioInfo, RawFormat, read_recording
from sfd_gui.dialogs.form import FormDialog
from sfd_gui.document import Document
from sfd_gui.jobs import Job
from sfd_gui.state import Edits
from sfd_gui.views.painting import clock
from sfd_gui.widgets import Choice, SpinBox
from sfd_gui.workspace import Workspace

_OFFERED_RANGE_S = 600.0
_LATEST_S = 10.0**6


class ReadDialog(FormDialog):
    """Without `info` the file has no header."""

    def __init__(
        self, parent: QWidget, workspace: Workspace, path: Path, info: AudioInfo | None
    ) -> None:
        super().__init__(
            parent, workspace.jobs.reading, f"Open {path.name}", _about(path, info), "Open"
        )
        self._workspace, self._path, self._raw = workspace, path, info is None
        self.rate = SpinBox(1000, 384000, 1000, "Hz")
        self.rate.setValue(8000)
        self.byte_order = Choice([("Little-endian", "little"), ("Big-endian", "big")])
        channels = range(1, info.channels + 1) if info else ()
        self.channel = Choice([("Automatic", None), *((f"Channel {n}", n) for n in channels)])
        self.channel.setToolTip("Automatic averages the channels that hold different sounds")
        self.start, self.end = (SpinBox(0, _LATEST_S, 0.01, "s") for _ in range(2))
        for field in (self.start, self.end):
            field.setSingleStep(10)
        self.end.setSpecialValueText("the end")
        if info is None:
            self.form.addRow("Sampling rate", self.rate)
            self.form.addRow("Byte order", self.byte_order)
        elif info.channels > 1:
            self.form.addRow("Channel", self.channel)
        if info is not None and info.duration_s > LONGEST_S:
            self.end.setValue(_OFFERED_RANGE_S)
        self.form.addRow("From", self.start)
        self.form.addRow("To", self.end)

    def submit(self) -> None:
        workspace, path, settings = self._workspace, self._path, self._workspace.fresh_settings()
        for field in (self.rate, self.start, self.end):
            field.interpretText()
        channel = self.channel.currentIndex() or None
        start_s, end_s = self.start.value(), self.end.value() or None
        raw = RawFormat(round(self.rate.value()), str(self.byte_order.value)) if self._raw else None
        parts = [path.stem, *[f"channel {channel}"] * bool(channel)]
        if start_s or end_s:
            parts.append(f"{clock(start_s, 0)}–{clock(end_s, 0) if end_s else 'end'}")

        def work(job: Job) -> Edits:
            recording = read_recording(path, channel, start_s, end_s, raw, job.progress)
            return Edits.fresh(recording, settings)

        def done(edits: Edits) -> None:
            workspace.dismiss()
            workspace.add(Document(edits, ", ".join(parts)))
            workspace.remember("recent", path)

        self.run("Reading", work, done)


def _about(path: Path, info: AudioInfo | None) -> str:
    if info is None:
        return f"{path.name} has no header. If it is raw 16-bit audio, say how it was written."
    length = (
        f"{info.duration_s / 60:.0f} minutes"
        if info.duration_s > 120
        else f"{info.duration_s:.2f} s"
    )
    about = f"{path.name} lasts {length}, at {info.rate_hz} Hz."
    if info.duration_s > LONGEST_S:
        about += f" At most {LONGEST_S / 60:.0f} minutes are read at once, so choose a range."
    return about
