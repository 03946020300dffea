"""The panel that deconvolves a layer in the background."""

import functools
import re
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any

import napari
from qtpy import QtCore, QtWidgets

import limpid

from .._keywords import keywords_of
from .layers import as_layer, axes_of, finest, look_of, origin_of, set_spacing, spacing_of

_OPTICS = {
    "model": "Microscope",
    "na": "NA",
    "immersion_index": "Immersion",
    "emission": "Emission, nm",
}
_SOLVER = {"iterations": "Iterations", "tv": "TV weight"}


class DeconvolvePanel(QtWidgets.QWidget):  # type: ignore[misc]
    def __init__(self, napari_viewer: napari.Viewer) -> None:
        super().__init__()
        self._layers = napari_viewer.layers
        self._viewer = napari_viewer
        self._work: Future[Any] | None = None
        self._stop = threading.Event()
        self._fraction = [0.0]
        self._look: dict[str, Any] = {}
        self._raw: Any = None
        self._result: Any = None

        self.image, self.psf = QtWidgets.QComboBox(), QtWidgets.QComboBox()
        self.axes = QtWidgets.QLineEdit(placeholderText="Such as TZYX or ZCYX")
        self.spacing = QtWidgets.QLineEdit(placeholderText="Z, Y, X", toolTip="The layer's scale.")
        self.settings = {name: _field(name) for name in _OPTICS | _SOLVER}
        self.button = QtWidgets.QPushButton("Deconvolve")
        self.save_button = QtWidgets.QPushButton("Save the Result...", enabled=False)
        self.save_button.setToolTip("With its voxel size, channel and recipe.")
        self.bar = QtWidgets.QProgressBar(visible=False)
        self.notes = QtWidgets.QPlainTextEdit(readOnly=True, placeholderText="Notes appear here.")
        self._form = QtWidgets.QFormLayout(self)
        rows = {"Image": self.image, "Axes": self.axes, "Voxel, µm": self.spacing, "PSF": self.psf}
        rows |= {label: self.settings[name] for name, label in (_OPTICS | _SOLVER).items()}
        for label, field in rows.items():
            self._form.addRow(label, field)
        for wide in (self.button, self.bar, self.save_button, self.notes):
            self._form.addRow(wide)
        for box in (self.image, self.psf):
            box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)

        self._timer = QtCore.QTimer(self, interval=100)
        self._timer.timeout.connect(self._follow)
        self.button.clicked.connect(self._start_or_stop)
        self.save_button.clicked.connect(self._save)
        self.image.currentIndexChanged.connect(self._show_image)
        self.psf.currentIndexChanged.connect(self._show_optics)
        self.spacing.editingFinished.connect(self._take_spacing)
        self.axes.textChanged.connect(self._show_spacing)
        for event in (self._layers.events.inserted, self._layers.events.removed):
            event.connect(self._list_layers)
        # Python would wait for the work before it exits.
        stop = self._stop
        self.destroyed.connect(lambda: stop.set())
        QtWidgets.QApplication.instance().aboutToQuit.connect(lambda: stop.set())
        self._list_layers()

    def _list_layers(self, _event: object = None) -> None:
        images = [layer for layer in self._layers if isinstance(layer, napari.layers.Image)]
        for layer in images:
            layer.events.name.connect(self._list_layers)
            layer.events.scale.connect(self._show_spacing)
        before = self.image.currentData()
        for box, first in ((self.image, []), (self.psf, [None])):
            chosen = box.currentData()
            with QtCore.QSignalBlocker(box):
                box.clear()
                for layer in first + images:
                    box.addItem("From the optics" if layer is None else layer.name, layer)
                    if layer is chosen:
                        box.setCurrentIndex(box.count() - 1)
        if before is None or self.image.currentData() is not before:
            self._show_image()
        self._show_optics()

    def _show_image(self, _index: int = 0) -> None:
        layer = self.image.currentData()
        self.axes.setText("" if layer is None else axes_of(layer))
        self.button.setEnabled(layer is not None or self._work is not None)
        self._show_spacing()

    def _show_spacing(self, _change: object = None) -> None:
        layer = self.image.currentData()
        sides = () if layer is None else spacing_of(layer, self.axes.text().strip())
        text = ", ".join(f"{side:.4g}" if side else "?" for side in sides)
        self.spacing.setText(text if any(sides) else "")

    def _take_spacing(self) -> bool:
        """Whether the field and the layer agree afterwards."""
        if (layer := self.image.currentData()) is None or not self.spacing.isModified():
            return True
        try:
            set_spacing(layer, self.axes.text().strip(), self.spacing.text())
        except ValueError:
            self.notes.setPlainText(
                "Give the axes, and the voxel as Z, Y, X, such as 0.3, 0.1, 0.1."
            )
            return False
        self._show_spacing()
        return True

    def _show_optics(self, _index: int = 0) -> None:
        for name in _OPTICS:
            self.settings[name].setEnabled(self.psf.currentData() is None)

    def _start_or_stop(self) -> None:
        if self._work is not None:
            self._stop.set()
            return
        if not self._take_spacing():
            return
        try:
            job = self._job()
        except ValueError as error:
            self.notes.setPlainText(str(error))
            return
        self._stop.clear()
        self._raw = self.image.currentData()
        self._look = look_of(self._raw)
        stop, fraction = self._stop, self._fraction
        fraction[0] = 0

        def report(done: float) -> None:
            fraction[0] = done
            if stop.is_set():
                raise CancelledError

        worker = ThreadPoolExecutor(1)
        self._work = worker.submit(job, progress=report)
        worker.shutdown(wait=False)
        self.notes.clear()
        self._show_running(True)

    def _job(self) -> Callable[..., Any]:
        """It touches no layer, and reads no voxel until it is called."""
        layer, psf = self.image.currentData(), self.psf.currentData()
        axes = self.axes.text().strip()
        keywords: dict[str, Any] = {
            name: _text_of(field) or None
            for name, field in self.settings.items()
            if field.isEnabled()
        }
        if any(spacing := spacing_of(layer, axes)):
            keywords["spacing"] = spacing
        if psf is layer:
            raise ValueError(
                "The image cannot be its own PSF. Choose another layer for one of them."
            )
        if psf is not None and any(sides := spacing_of(psf, axes_of(psf))):
            keywords["psf_spacing"] = sides
        image, kernel = _reader(layer, axes), None if psf is None else _reader(psf, axes_of(psf))
        return functools.partial(_deconvolve, image, kernel, axes=axes or None, **keywords)

    def _follow(self) -> None:
        self.bar.setValue(round(100 * self._fraction[0]))
        if self._work is None or not self._work.done():
            return
        work, self._work = self._work, None
        self._show_running(False)
        if (error := work.exception()) is not None:
            self.notes.setPlainText(
                "Stopped." if isinstance(error, CancelledError) else _for_panel(str(error))
            )
            return
        self._result = work.result()
        self.notes.setPlainText(_for_panel("\n\n".join(self._result.record.notes)))
        self._viewer.add_layer(napari.layers.Layer.create(*as_layer(self._result, self._look)))
        self.save_button.setEnabled(True)
        # They would add up.
        self._raw.visible = False

    def _save(self) -> None:
        kinds = "OME-TIFF (*.ome.tif);;ImageJ TIFF (*.tif);;Imaris (*.ims)"
        path, _ = QtWidgets.QFileDialog.getSaveFileName(
            self, "Save the Result", "deconvolved.ome.tif", kinds
        )
        if not path:
            return
        try:
            # The dialog has asked whether to replace the file.
            limpid.save(path, self._result, overwrite=True, progress=False)
            self.notes.setPlainText(f"Saved {path}.")
        except (ValueError, RuntimeError) as error:
            self.notes.setPlainText(str(error))

    def _show_running(self, running: bool) -> None:
        self.button.setText("Stop" if running else "Deconvolve")
        self.button.setEnabled(running or self.image.count() > 0)
        self.bar.setValue(0)
        self.bar.setVisible(running)
        self._timer.start() if running else self._timer.stop()


def _for_panel(message: str) -> str:
    """With its own labels in the place of keywords."""
    labels = {"psf": "PSF", "axes": "Axes", "spacing": "Voxel", **_OPTICS, **_SOLVER}
    names = {name: f'"{label}"' for name, label in labels.items()}
    names |= {"psf_spacing": "the PSF layer's scale"}
    return re.sub(r"\b(\w+)=", lambda found: names.get(found[1], found[0]), message)


def _field(name: str) -> Any:
    keyword = keywords_of("deconvolve")[name]
    if name == "model":
        field = QtWidgets.QComboBox()
        field.addItem("As the file says", "")
        for kind in keyword.hint.split("|")[:-1]:
            field.addItem(kind.capitalize(), kind)
    else:
        field = QtWidgets.QLineEdit(
            placeholderText="As the file says"
            if name in _OPTICS
            else "Auto"
            if name == "iterations"
            else "With Auto, or none"
        )
    field.setToolTip(f"<p>{keyword.help}</p>")
    return field


def _text_of(field: Any) -> str:
    return str(
        field.currentData() if isinstance(field, QtWidgets.QComboBox) else field.text().strip()
    )


def _reader(layer: Any, axes: str) -> Callable[[], Any]:
    """Through its file if it can, for the optics that are stated there."""
    data, origin = finest(layer), origin_of(layer)
    if origin is None or axes.upper() != origin.stack.axes.replace("C", ""):
        return lambda: data
    return lambda: origin.stack[origin.key]


def _deconvolve(image: Callable[[], Any], psf: Callable[[], Any] | None, **keywords: Any) -> Any:
    return limpid.deconvolve(image(), psf and psf(), **keywords)
