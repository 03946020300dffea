import copy
import pickle
import subprocess
import sys

import limpid
import numpy as np
import pytest
import scenes
from numpy.testing import assert_array_equal

QUICK = {"iterations": 2, "device": "cpu"}
SHIFT = [[1, 0, 0, 1], [0, 1, 0, -2], [0, 0, 1, 3]]


def unaligned(array):
    records = np.zeros(array.shape, [("pad", "u1"), ("value", array.dtype)])
    records["value"] = array
    return records["value"]


@pytest.mark.parametrize("code", "? u1 i1 u2 i2 u4 i4 u8 i8 f2 f4 f8 g".split())
def test_any_type_in_any_layout_is_read_and_never_changed(code):
    random = np.random.default_rng(7)
    values = random.integers(0 if code[0] in "u?" else -100, 2 if code == "?" else 100, (5, 6, 7))
    expected = np.zeros(values.shape, np.float32)
    expected[1:, :-2, 3:] = values[:-1, 2:, :-3]
    for order in "<>":
        typed = values.astype(np.dtype(code).newbyteorder(order))
        for array in (
            typed,
            np.asfortranarray(typed),
            typed[::-1, :, ::-1].copy()[::-1, :, ::-1],
            unaligned(typed),
        ):
            array.flags.writeable = False
            assert_array_equal(limpid.transform(array, SHIFT, device="cpu"), expected)
            assert_array_equal(array, values)


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"hot_pixels": True},
        {"dark_offset": 90, "flat": np.full((44, 52), 900)},
        {"method": "denoise"},
        {"method": "none"},
    ],
)
def test_floats_that_are_read_in_place_stay_as_they_were(keywords, psf):
    image = scenes.movie()[0].astype(np.float32)
    image[3, 4, 5], image[:, :, :9] = np.nan, 0
    before = image.copy()
    result = limpid.deconvolve(image, psf, **QUICK, **keywords)
    assert_array_equal(image, before)
    assert not np.shares_memory(result, image)
    assert_array_equal(
        result, limpid.deconvolve(np.asfortranarray(image), psf, **QUICK, **keywords)
    )


def test_an_array_is_not_copied():
    script = """
import resource, numpy, limpid
image = numpy.ones((100, 1000, 1000), ">u2")[:, ::-1]
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
limpid.transform(image, numpy.eye(4), region=numpy.s_[:4, :50, :50], device="cpu")
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)"""
    assert int(subprocess.check_output([sys.executable, "-c", script])) < 50_000


def test_any_order_of_axes(psf):
    image = np.stack([scenes.movie(times=2), scenes.movie(times=2)[::-1]], axis=1)
    expected = limpid.deconvolve(image, psf, axes="TCZYX", **QUICK)
    random = np.random.default_rng(3)
    for order in (random.permutation(5) for _ in range(4)):
        axes = "".join("tczyx"[axis] for axis in order)
        result = limpid.deconvolve(image.transpose(order), psf, axes=axes, **QUICK)
        assert result.flags.c_contiguous
        assert_array_equal(result, expected.transpose(order))


def test_a_plane(image, psf):
    result = limpid.deconvolve(image[10], psf[6], **QUICK)
    assert_array_equal(result, limpid.deconvolve(image[10:11], psf[6:7], **QUICK)[0])


def test_masked_voxels_count_as_not_measured(image, psf):
    spoilt = image.copy()
    spoilt[9:11, 20:22, 20:22] = 60_000
    masked = np.ma.masked_equal(spoilt, 60_000)
    expected = limpid.deconvolve(masked.astype(np.float32).filled(np.nan), psf, **QUICK)
    assert_array_equal(limpid.deconvolve(masked, psf, **QUICK), expected)


@pytest.mark.parametrize(
    ("shape", "axes", "words"),
    [
        ((2, 3, 8, 8), None, "4 dimensions.*axes="),
        ((3, 8, 8), "TZYX", "axes="),
        ((3, 8, 8), "ZZX", "axes="),
        ((3, 8, 8), "QYX", "axes="),
        ((8,), None, "2 to 5"),
        ((0, 8, 8), None, "some voxels"),
        ((1, 1, 3_000_000), None, "cannot be used"),
        ((10**7, 4, 4), None, "cannot be used"),
    ],
)
def test_shapes_that_are_refused(shape, axes, words, psf):
    with pytest.raises(ValueError, match=words):
        limpid.deconvolve(np.broadcast_to(np.uint8(1), shape), psf, axes=axes, **QUICK)


def test_what_cannot_fit_or_is_no_image_is_refused(psf):
    with pytest.raises(MemoryError, match="region="):
        limpid.deconvolve(np.broadcast_to(np.uint8(1), (9000, 90_000, 90_000)), psf, **QUICK)
    with pytest.raises(TypeError, match="psf must hold real"):
        limpid.deconvolve(psf, psf.astype(complex))


def test_a_record_follows_only_where_it_stays_true(psf):
    result = limpid.deconvolve(
        scenes.movie(times=2), psf, axes="TZYX", spacing=scenes.SPACING, **QUICK
    )
    for same in (result.copy(), copy.deepcopy(result), pickle.loads(pickle.dumps(result))):
        assert same.record == result.record
    crop = result[1, 2:, :, 10:]
    assert (crop.record.axes, crop.record.spacing, crop.record.recipe) == (
        "ZYX",
        scenes.SPACING,
        {},
    )
    assert crop.record.metadata["origin_um"] == pytest.approx([1.1, 0, 0.5])
    sparse = (result[::2, ::2].astype(int) - np.ones(52) * 5).record
    assert (sparse.axes, sparse.spacing, sparse.recipe) == ("TZYX", (0.5, 0.1, 0.11), {})
    for other in (
        result[..., ::-1],
        result[:, :, 3],
        result.T,
        result.max(1),
        result[[0]],
        result @ np.eye(52),
    ):
        assert not hasattr(other, "record")
    assert type(result.sum()) is np.float32


def test_a_result_is_not_deconvolved_twice_by_auto(image, psf):
    with pytest.raises(RuntimeError, match="deconvolved already"):
        limpid.deconvolve(limpid.deconvolve(image, psf, **QUICK), psf)
