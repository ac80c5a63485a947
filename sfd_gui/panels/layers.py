"""What the main view and the lower view show."""

from functools import partial

from PyQt6.QtCore import QSignalBlocker
from PyQt6.QtWidgets import QCheckBox, QGridLayout, QHBoxLayout, QVBoxLayout, QWidget

from sfd_engine.methods.settings import METHODS
from sfd_gui.display import A_PRIORI_VIEWS, LAYERS, METHOD_TITLES, NEEDS_SOURCES, SECOND_VIEWS
from sfd_gui.widgets import Choice, Slider, SpinBox, heading, label
from sfd_gui.workspace import Workspace


class LayersPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.base = Choice([("Ratemap", False), ("Ordinary spectrogram", True)])
        self.boxes = {name: QCheckBox(layer.title) for name, layer in LAYERS.items()}
        self.sliders = {name: Slider(100) for name in LAYERS}
        self.second = Choice([(title, name) for name, title in SECOND_VIEWS.items()])
        self.method = Choice([(METHOD_TITLES[method], method) for method in METHODS])
        self.criterion = SpinBox(-30, 30, 1, "dB")
        self.criterion.setToolTip("By how much the target must exceed the other talker in a cell")
        self._criterion_row = QWidget()
        row = QHBoxLayout(self._criterion_row)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(label("Local criterion"), 1)
        row.addWidget(self.criterion)

        grid = QGridLayout()
        grid.setVerticalSpacing(3)
        grid.setColumnStretch(1, 1)
        for index, name in enumerate(LAYERS):
            box, slider = self.boxes[name], self.sliders[name]
            slider.setToolTip("Opacity")
            slider.setAccessibleName(f"Opacity of {box.text()}")
            slider.setMinimumWidth(44)
            grid.addWidget(box, index, 0)
            grid.addWidget(slider, index, 1)
            box.clicked.connect(partial(self._show, name))
            slider.valueChanged.connect(partial(self._fade, name))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 0, 10, 6)
        layout.setSpacing(5)
        layout.addWidget(heading("Main view"))
        layout.addWidget(self.base)
        layout.addLayout(grid)
        for widget in (heading("Lower view"), self.second, self.method, self._criterion_row):
            layout.addWidget(widget)
        layout.addStretch()

        self.base.chosen.connect(lambda value: workspace.change_display(spectrogram=value))
        self.second.chosen.connect(lambda value: workspace.change_display(second_view=value))
        self.method.chosen.connect(lambda value: workspace.change_display(other_method=value))
        self.criterion.valueChanged.connect(lambda db: workspace.change_display(criterion_db=db))
        workspace.changed.connect(self._refresh)
        workspace.display_changed.connect(self._refresh)
        self._refresh()

    def _show(self, name: str, visible: bool) -> None:
        self._workspace.set_display(self._workspace.display.showing(name, visible))

    def _fade(self, name: str, percent: int) -> None:
        opacity = {**self._workspace.display.opacity, name: percent / 100}
        self._workspace.change_display(opacity=opacity)

    def _refresh(self) -> None:
        document, display = self._workspace.document, self._workspace.display
        for name, layer in LAYERS.items():
            usable = document is not None and layer.available(document.result, document.recording)
            box, slider = self.boxes[name], self.sliders[name]
            box.setEnabled(usable)
            box.setChecked(usable and name in display.shown)
            box.setToolTip(layer.help if usable else f"{layer.title}: {layer.needs or layer.help}")
            slider.setEnabled(box.isChecked())
            with QSignalBlocker(slider):
                slider.setValue(round(100 * display.opacity_of(name)))
        sources = document is not None and bool(document.recording.sources)
        for index, name in enumerate(SECOND_VIEWS):
            usable = sources or name not in A_PRIORI_VIEWS
            self.second.explain(index, "" if usable else f"This {NEEDS_SOURCES}", usable)
        self.base.show_value(display.spectrogram)
        self.second.show_value(display.second_view)
        self.method.show_value(display.other_method)
        self.method.setVisible(display.second_view == "method")
        self._criterion_row.setVisible(sources)
        with QSignalBlocker(self.criterion):
            self.criterion.setValue(display.criterion_db)
