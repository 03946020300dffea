"""On the CPU, every function gives the command line's voxels to the bit."""

import json

import limpid
import numpy as np
import pytest
import scenes
import tifffile
from numpy.testing import assert_array_equal

SIZE = "--voxel-size 0.11,0.1,0.25"
CPU = {"spacing": scenes.SPACING, "device": "cpu"}
OPTICS = "--model widefield --na 1.2 --immersion-index water --emission 520"


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ("--iterations 6 --tv 0.002", {"iterations": 6, "tv": 0.002}),
        (
            "--iterations 4 --hessian 0.001 --pnorm 0.8:0.002 --pnorm 1.5:0.001 --l1l2 0.5:0.001",
            {
                "iterations": 4,
                "hessian": 0.001,
                "pnorm": [(0.8, 0.002), (1.5, 0.001)],
                "l1l2": (0.5, 0.001),
            },
        ),
        (
            "--iterations 3 --psf-as-is --no-skip-hot-pixels --background -5 --boundary periodic",
            {
                "iterations": 3,
                "psf_as_is": True,
                "skip_hot_pixels": False,
                "background": -5,
                "boundary": "periodic",
            },
        ),
        (
            "--iterations 3 --region 4:40,0:30,2:12",
            {"iterations": 3, "region": np.s_[2:12, :30, 4:40]},
        ),
        (
            "--iterations 3 --deskew 30 --gaussian 0.2,0.1,0 --kernel-x 0.25,0.75",
            {"iterations": 3, "deskew": 30, "gaussian": (0, 0.1, 0.2), "kernel_x": [0.25, 0.75]},
        ),
        ("--seed 5", {"seed": 5}),
    ],
)
def test_deconvolve(command_line, image, psf, flags, keywords):
    expected = command_line(
        f"deconvolve in.tif --psf psf.tif {SIZE} --device cpu {flags}", **{"in": image}, psf=psf
    )
    result = limpid.deconvolve(image, psf, **CPU, **keywords)
    assert result.dtype == np.float32
    assert_array_equal(result, expected)


def test_tiles(command_line, psf):
    image = scenes.spots((24, 200, 220))
    expected = command_line(
        f"deconvolve in.tif --psf psf.tif {SIZE} --device cpu --iterations 3 --memory 24M",
        **{"in": image},
        psf=psf,
    )
    result = limpid.deconvolve(image, psf, **CPU, iterations=3, memory="24M")
    assert result.record.recipe["run"]["tiles"]["count"] > 1
    assert_array_equal(result, expected)


def test_channels_and_time_points(command_line, psf):
    image = np.stack([scenes.movie(times=2), scenes.movie(times=2)[::-1] + 50], axis=2)
    wider = scenes.gaussian_psf(sigmas=(2, 1.5, 1.5))
    expected = command_line(
        f"deconvolve in.tif --psf a.tif --psf b.tif {SIZE} --device cpu --iterations 3 "
        "--gain 2 --gain 3 --chromatic 0,0,0;0.05,0.1,0.2 --for-channel 2 --iterations 5 --tv 0.01",
        **{"in": image},
        a=psf,
        b=wider,
    )
    result = limpid.deconvolve(
        image,
        [psf, wider],
        axes="TZCYX",
        for_channel={2: {"iterations": 5, "tv": 0.01}},
        **CPU,
        iterations=3,
        gain=[2, 3],
        chromatic=[(0, 0, 0), (0.2, 0.1, 0.05)],
    )
    assert_array_equal(result, expected)


def test_a_file_with_nothing_set(command_line, image):
    expected = command_line(
        f"deconvolve in.tif {SIZE} {OPTICS} --device cpu", **{"in": image[4:16, 8:40, 10:42]}
    )
    result = limpid.deconvolve(limpid.open("in.tif"), **CPU, **scenes.OPTICS)
    assert_array_equal(result, expected)
    stored = limpid.open("out.tif").record.recipe
    for key in ("iterations", "regularisers", "acceleration", "fitted-psf"):
        assert result.record.recipe.get(key) == stored.get(key)
    assert any("Auto" in note for note in result.record.notes)


def test_recipes_repeat_a_result(command_line, image, psf):
    command_line(
        f"deconvolve in.tif --psf psf.tif {SIZE} --device cpu --iterations 4 --tv 0.01",
        **{"in": image},
        psf=psf,
    )
    expected = tifffile.imread("out.tif")
    first = limpid.deconvolve("in.tif", recipe="out.tif", device="cpu")
    for recipe in (first.record, json.loads(json.dumps(first.record.recipe))):
        assert_array_equal(limpid.deconvolve(image, recipe=recipe, device="cpu"), expected)
    limpid.save("saved.ome.tif", first)
    assert_array_equal(
        command_line("deconvolve in.tif --recipe saved.ome.tif --device cpu"), expected
    )


def test_a_recipe_never_goes_on_without_its_psf_array(image, psf):
    first = limpid.deconvolve(image, psf, **CPU, **scenes.OPTICS, iterations=3)
    with pytest.raises(RuntimeError, match="psf array.*psf="):
        limpid.deconvolve(image, recipe=first.record)
    assert_array_equal(limpid.deconvolve(image, psf, recipe=first.record, device="cpu"), first)


def test_denoise(command_line, image):
    expected = command_line(
        f"denoise in.tif {SIZE} --device cpu --iterations 5 --hessian 1", **{"in": image}
    )
    assert_array_equal(limpid.denoise(image, **CPU, iterations=5, hessian=1), expected)


def test_deskew(command_line, image):
    expected = command_line(
        f"deskew in.tif {SIZE} --device cpu --angle 31.5 --axis y --rotate", **{"in": image}
    )
    result = limpid.deskew(image, 31.5, axis="y", rotate=True, **CPU)
    assert_array_equal(result, expected)
    assert result.record.spacing == pytest.approx(limpid.open("out.tif").spacing)


def test_transform(command_line, image):
    np.savetxt("xyz.txt", [[1, 0.1, 0, 0.22], [0, 1, 0.2, -0.1], [0, 0, 0.9, 0.5]])
    expected = command_line(
        f"transform in.tif {SIZE} --device cpu --matrix xyz.txt", **{"in": image}
    )
    zyx = [[0.9, 0, 0, 0.5], [0.2, 1, 0, -0.1], [0, 0.1, 1, 0.22], [0, 0, 0, 1]]
    for matrix in (zyx, zyx[:3], "xyz.txt"):
        assert_array_equal(limpid.transform(image, matrix, **CPU), expected)


def test_register(command_line, image):
    moved = np.roll(image, (1, -2, 3), (0, 1, 2))
    expected = command_line(
        "register in.tif --reference fixed.tif --device cpu", **{"in": moved}, fixed=image
    )
    result = limpid.register(moved, image, device="cpu")
    assert_array_equal(result, expected)
    assert result.record.shifts[0] == pytest.approx((1, -2, 3), abs=0.05)


def test_a_generated_psf_keeps_its_spacing_and_share_of_light(command_line, image):
    expected = command_line(f"psf generate {OPTICS} --voxel-size 0.08,0.08,0.2 --size 21,23,15")
    psf = limpid.psf.generate(**scenes.OPTICS, spacing=(0.2, 0.08, 0.08), size=(15, 23, 21))
    assert_array_equal(psf, expected)
    limpid.save("psf.tif", "out.tif")
    sharp = command_line(
        f"deconvolve in.tif --psf psf.tif {SIZE} --device cpu --iterations 3", **{"in": image}
    )
    for same in (psf, psf / 4):
        assert_array_equal(limpid.deconvolve(image, same, **CPU, iterations=3), sharp)
    bare = limpid.deconvolve(
        image, np.asarray(psf), psf_spacing=(0.2, 0.08, 0.08), **CPU, iterations=3
    )
    assert np.corrcoef(bare.ravel(), sharp.ravel())[0, 1] > 0.999999


def test_extract_and_fit(command_line):
    beads = scenes.bead_field()
    expected = command_line(f"psf extract in.tif {SIZE} --bead-diameter 0.1", **{"in": beads})
    assert_array_equal(
        limpid.psf.extract(beads, spacing=scenes.SPACING, bead_diameter=0.1), expected
    )
    small = scenes.spots()[4:16, 8:40, 10:42]
    expected = command_line(
        f"psf fit in.tif {SIZE} {OPTICS} --no-beads --device cpu", **{"in": small}
    )
    assert_array_equal(limpid.psf.fit(small, **CPU, **scenes.OPTICS, beads=False), expected)
