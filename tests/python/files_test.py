import pickle

import dask.array
import limpid
import nd2
import numpy as np
import pytest
import scenes
import tifffile
from numpy.testing import assert_array_equal


@pytest.fixture
def voxels():
    array = np.random.default_rng(2).integers(0, 4000, (3, 2, 5, 6, 7), np.uint16)
    sides = {f"PhysicalSize{axis}": side for axis, side in zip("ZYX", scenes.SPACING, strict=True)}
    channels = {"Name": ["DAPI", "Grün"], "EmissionWavelength": [461, 520]}
    tifffile.imwrite(
        "cell.ome.tif", array, metadata={"axes": "TCZYX", **sides, "Channel": channels}
    )
    return array


def test_metadata(voxels):
    stack = limpid.open("cell.ome.tif")
    assert (stack.axes, stack.shape, stack.dtype) == ("TCZYX", voxels.shape, np.uint16)
    assert stack.spacing == pytest.approx(scenes.SPACING)
    assert [(c.name, c.emission) for c in stack.channels] == [("DAPI", 461), ("Grün", 520)]
    assert stack[2, 1].record.channels == stack.channels[1:]


def test_slicing_is_numpys(voxels):
    stack = pickle.loads(pickle.dumps(limpid.open("cell.ome.tif")))
    random = np.random.default_rng(5)

    def pick(length):
        ends = [None if random.random() < 0.4 else int(random.integers(-9, 9)) for _ in "ab"]
        step = int(random.choice([1, 1, 1, 2, -1, -3]))
        return (
            int(random.integers(-length, length)) if random.random() < 0.3 else slice(*ends, step)
        )

    keys = [tuple(map(pick, voxels.shape[: random.integers(1, 6)])) for _ in range(300)]
    for key in [*keys, (..., 2), (1, ..., 3), (None, 1), [2, 0], (1, 1, 1, 1, 1)]:
        assert_array_equal(stack[key], voxels[key], strict=True)
    with pytest.raises(IndexError):
        stack[3]
    assert_array_equal(
        dask.array.from_array(stack, (1, 1, 2, 6, 7)).sum(2).compute(), voxels.sum(2)
    )


@pytest.mark.parametrize("name", ["copy.tif", "copy.ome.tif", "copy.ome.zarr", "copy.ims"])
def test_what_is_saved_opens_again(voxels, name):
    stack = limpid.open("cell.ome.tif")
    for image in (stack, stack[...]):
        limpid.save(name, image, overwrite=True)
        again = limpid.open(name)
        assert_array_equal(again, voxels, strict=True)
        assert again.spacing == pytest.approx(scenes.SPACING)
        assert [channel.name for channel in again.channels] == ["DAPI", "Grün"]


def test_a_bare_array_is_saved_with_its_axes(voxels):
    limpid.save(
        "bare.ome.tif", voxels[0].transpose(1, 2, 3, 0), axes="ZYXC", spacing=(0.3, 0.1, 0.2)
    )
    with tifffile.TiffFile("bare.ome.tif") as file:
        series = file.series[0]
        assert_array_equal(
            series.asarray().transpose([series.axes.index(a) for a in "CZYX"]), voxels[0]
        )
        assert 'PhysicalSizeX="0.2"' in file.ome_metadata


def test_a_file_is_saved_with_the_axes_that_are_given(voxels):
    tifffile.imwrite("pages.tif", voxels[0, 0], photometric="minisblack")
    limpid.save("movie.ome.tif", "pages.tif", axes="T")
    assert limpid.open("movie.ome.tif").shape == (5, 1, 6, 7)


def test_saving_loses_nothing(voxels):
    stack = limpid.open("cell.ome.tif")
    with pytest.raises(RuntimeError, match="overwrite="):
        limpid.save("cell.ome.tif", voxels[0, 0])
    optics = {"model": "confocal", "na": 1.2, "immersion_index": 1.33}
    aligned = limpid.register(voxels[0, 0], stack[0, 0])
    made = (limpid.denoise(stack, iterations=1), limpid.psf.generate(stack, **optics), aligned)
    for image in (stack, stack[::2], *made):
        with pytest.raises(RuntimeError, match="input"):
            limpid.save("cell.ome.tif", image, overwrite=True)
    assert_array_equal(tifffile.imread("cell.ome.tif"), voxels)


def test_a_real_file_against_another_reader(shared):
    path = shared / "data/vendor/nd2/spinning_disk_z11.nd2"
    stack = limpid.open(path)
    with nd2.ND2File(path) as other:
        assert_array_equal(stack[...], other.asarray())
        assert stack.spacing == pytest.approx(other.voxel_size()[::-1])
