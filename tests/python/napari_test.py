"""The plug-in, in the real napari."""

import os
import time
from pathlib import Path

import limpid
import numpy as np
import pytest
import scenes
import tifffile
from numpy.testing import assert_array_equal

if not os.environ.get("DISPLAY"):
    pytest.skip("There is no display.", allow_module_level=True)
napari = pytest.importorskip("napari")


@pytest.fixture(scope="module")
def window(tmp_path_factory):
    import npe2

    os.environ["NAPARI_CONFIG"] = str(tmp_path_factory.mktemp("napari") / "settings.yaml")
    viewer = napari.Viewer()
    if "limpid" not in npe2.PluginManager.instance():
        manifest = npe2.PluginManifest.from_file(Path(limpid.__file__).with_name("napari.yaml"))
        npe2.PluginManager.instance().register(manifest)
    yield viewer, viewer.window.add_plugin_dock_widget("limpid", "Deconvolve")[1]
    viewer.close()


@pytest.fixture
def viewer(window):
    window[0].layers.clear()
    return window[0]


@pytest.fixture
def panel(window):
    window[1].settings["iterations"].setText("3")
    return window[1]


def finish(panel):
    from qtpy.QtWidgets import QApplication

    deadline = time.monotonic() + 120
    while panel.button.text() == "Stop" and time.monotonic() < deadline:
        QApplication.processEvents()
        time.sleep(0.01)
    assert panel.button.text() == "Deconvolve"


def test_a_channel_of_a_file_is_deconvolved_with_its_own_optics(viewer, panel, monkeypatch):
    voxels = np.stack([scenes.movie(times=2), scenes.movie(times=2)[::-1]], axis=1)
    sides = {f"PhysicalSize{axis}": side for axis, side in zip("ZYX", scenes.SPACING, strict=True)}
    channels = {"Name": ["DAPI", "Cy5"], "EmissionWavelength": [461, 670]}
    tifffile.imwrite(
        "cell.ome.tif", voxels, metadata={"axes": "TCZYX", **sides, "Channel": channels}
    )
    _, second = viewer.open("cell.ome.tif", plugin="limpid")
    assert_array_equal(second.data, voxels[:, 1])
    assert tuple(second.scale) == pytest.approx((1, *scenes.SPACING))

    panel.image.setCurrentText("cell Cy5")
    panel.button.click()
    finish(panel)
    assert "NA" in panel.notes.toPlainText() and len(viewer.layers) == 2
    panel.settings["model"].setCurrentText("Widefield")
    panel.settings["na"].setText("1.2")
    panel.settings["immersion_index"].setText("water")
    panel.button.click()
    finish(panel)
    expected = limpid.deconvolve(
        voxels[:, 1],
        axes="TZYX",
        spacing=scenes.SPACING,
        iterations=3,
        **scenes.OPTICS | {"emission": 670},
    )
    np.testing.assert_allclose(viewer.layers[-1].data, expected, rtol=1e-4, atol=1e-2)
    assert_array_equal(viewer.layers[-1].scale, second.scale)

    for name in ("sharp.ome.tif", "cell.ome.tif"):
        monkeypatch.setattr(
            "qtpy.QtWidgets.QFileDialog.getSaveFileName", lambda *_, n=name: (n, "")
        )
        panel.save_button.click()
    saved = limpid.open("sharp.ome.tif")
    assert (saved.axes, saved.record.recipe["iterations"]) == ("TZYX", 3)
    assert saved.spacing == pytest.approx(scenes.SPACING)
    assert_array_equal(tifffile.imread("cell.ome.tif"), voxels)


def test_any_layer_keeps_its_place_and_its_unit(viewer, panel, image, psf):
    raw = viewer.add_image(
        image, name="raw", scale=np.multiply(scenes.SPACING, 1000), units="nm", translate=(5, 6, 7)
    )
    viewer.add_image(psf, name="bead", scale=(1, 0.2, 0.2))
    panel.psf.setCurrentText("bead")
    panel.button.click()
    finish(panel)
    result = viewer.layers["raw deconvolved"]
    expected = limpid.deconvolve(
        image, psf, spacing=scenes.SPACING, psf_spacing=(1, 0.2, 0.2), iterations=3
    )
    np.testing.assert_allclose(result.data, expected, rtol=1e-4, atol=1e-2)
    assert_array_equal(result.extent.world, raw.extent.world)
    assert result.units == raw.units


def test_a_typed_voxel_size_becomes_the_scale(viewer, panel, image):
    layer = viewer.add_image(image)
    for typed, scale in (("0,3 0,1 0,1", (1, 1, 1)), ("1, 0.1, 0.2", (1, 0.1, 0.2))):
        panel.spacing.selectAll()
        panel.spacing.insert(typed)
        panel.spacing.editingFinished.emit()
        assert tuple(layer.scale) == scale
    assert panel.spacing.text() == "1, 0.1, 0.2"


def test_it_works_in_the_background_and_stops(viewer, panel, psf):
    viewer.add_image(scenes.spots((32, 200, 200)))
    viewer.add_image(psf)
    panel.psf.setCurrentIndex(2)
    panel.settings["iterations"].setText("10000")
    panel.button.click()
    assert panel.button.text() == "Stop"
    panel.button.click()
    finish(panel)
    assert panel.notes.toPlainText() == "Stopped." and len(viewer.layers) == 2
