"""Arrays on a GPU give what the same voxels give from the host, and stay there."""

import json
from concurrent.futures import ThreadPoolExecutor

import limpid
import numpy as np
import pytest
import scenes
from numpy.testing import assert_array_equal

if len(limpid.devices()) == 1:
    pytest.skip("There is no GPU.", allow_module_level=True)
cupy = pytest.importorskip("cupy")
torch = pytest.importorskip("torch")

QUICK = {"iterations": 8, "spacing": scenes.SPACING}
SHAPE = (30, 101, 123)
TURN = [[1, 0, 0.1, 0.2], [0, 1, 0, -0.3], [-0.1, 0, 1, 0.4]]


def on_host(array):
    return array.cpu().numpy() if isinstance(array, torch.Tensor) else array.get()


def assert_alike(result, expected):
    assert np.linalg.norm(on_host(result) - expected) <= 1e-5 * np.linalg.norm(expected)
    # The camera, as it was measured there.
    frames = [each.record.recipe["run"].get("frames", []) for each in (result, expected)]
    for found, wanted in zip(*frames, strict=True):
        assert found.keys() == wanted.keys()
        for key, value in wanted.items():
            assert found[key] == (
                pytest.approx(value, rel=1e-4, abs=1e-4)
                if not isinstance(value, dict | str)
                else value
            ), key


def with_fault(fault):
    image = scenes.movie(SHAPE, 1)[0] if fault == "hot" else scenes.spots(SHAPE, count=40)
    if fault == "saturated":
        image = np.minimum(image, 900)
    elif fault == "fill":
        image[:, :, :20] = 0
    elif fault == "narrow fill":
        image[:, :, -3:] = 0
    elif fault == "missing":
        image = image.astype(np.float32) - 103
        image[4, 5, 6], image[7, 8, 9:40] = np.inf, np.nan
    elif fault == "counts":
        image = (np.maximum(image, 106) - 106) // 2
    elif fault == "plane":
        image = image[15:16]
    return image


@pytest.mark.parametrize(
    "fault", ["none", "hot", "saturated", "fill", "narrow fill", "missing", "counts", "plane"]
)
def test_the_camera_is_measured_as_on_the_host(fault, psf):
    image = with_fault(fault)
    array = cupy.asarray(image)
    result = limpid.deconvolve(array, psf, **QUICK)
    assert isinstance(result, cupy.ndarray)
    assert_alike(result, limpid.deconvolve(image, psf, **QUICK))
    assert_array_equal(array.get(), image)


def test_flicker_is_divided_out_as_on_the_host():
    random = np.random.default_rng(8)
    lamp = 1 + 0.02 * random.standard_normal((40, 1, 1))
    image = (
        100 + random.poisson(lamp * np.linspace(400, 900, 123) * np.ones((40, 101, 1)))
    ).astype(np.uint16)
    keywords = QUICK | scenes.OPTICS | {"background": 100}
    expected = limpid.deconvolve(image, **keywords)
    assert any("Flicker" in note for note in expected.record.notes)
    assert_alike(limpid.deconvolve(cupy.asarray(image), **keywords), expected)


@pytest.mark.parametrize(
    "name", ["uint8", "int16", "int32", "int64", "float16", "float32", "float64"]
)
def test_types_and_strides(name, psf):
    image = (scenes.spots(SHAPE) // 30).astype(name)
    expected = limpid.deconvolve(image, psf, **QUICK)
    turned = np.ascontiguousarray(image.transpose(2, 0, 1))
    for array in (
        torch.from_numpy(turned).cuda().permute(1, 2, 0),
        cupy.asarray(image[::-1, :, ::-1])[::-1, :, ::-1],
    ):
        result = limpid.deconvolve(array, cupy.asarray(psf), **QUICK)
        assert isinstance(result, type(array))
        assert_alike(result, expected)


@pytest.mark.parametrize(
    "function",
    [
        lambda image, psf: limpid.deconvolve(image, psf, **QUICK, deskew=30, rotate=True),
        lambda image, psf: limpid.deconvolve(image, psf, **QUICK, deskew=30, deskew_first=True),
        lambda image, psf: limpid.deconvolve(image, psf, **QUICK, region=np.s_[5:20, 10:60, 20:70]),
        lambda image, psf: limpid.deconvolve(
            image, psf, **QUICK, gaussian=(0.2, 0.1, 0.1), project="z"
        ),
        lambda image, psf: limpid.deconvolve(image, psf, **QUICK, device="cpu"),
        lambda image, psf: limpid.denoise(image, **QUICK),
        lambda image, psf: limpid.deskew(image, 30, spacing=scenes.SPACING),
        lambda image, psf: limpid.transform(
            image, TURN, spacing=scenes.SPACING, interpolation="cubic"
        ),
        lambda image, psf: limpid.register(image[1:, 2:], image[:-1, :-2]),
    ],
)
def test_every_kind_of_job(function, psf):
    image = with_fault("hot")
    assert_alike(function(cupy.asarray(image), psf), function(image, psf))


def test_tiles_pieces_and_auto(psf):
    image = scenes.spots((40, 500, 600), count=300)
    whole = limpid.deconvolve(image, psf, **QUICK)
    tiled = limpid.deconvolve(cupy.asarray(image), psf, **QUICK, memory="250M")
    assert tiled.record.recipe["run"]["tiles"]["count"] > 1
    assert np.linalg.norm(tiled.get() - whole) < 1e-3 * np.linalg.norm(whole)
    straight = limpid.deskew(image, 30, spacing=scenes.SPACING)
    assert_alike(
        limpid.deskew(cupy.asarray(image), 30, spacing=scenes.SPACING, memory="400M"), straight
    )
    small = with_fault("none")
    assert (
        limpid.deconvolve(cupy.asarray(small), psf).record.recipe["iterations"]
        == limpid.deconvolve(small, psf).record.recipe["iterations"]
    )


def test_a_series_from_several_threads(psf):
    movie = scenes.movie(SHAPE)
    expected = limpid.deconvolve(movie, psf, axes="TZYX", **QUICK)
    tensor = torch.from_numpy(movie).cuda()
    assert_alike(
        limpid.deconvolve(tensor.permute(1, 0, 2, 3), psf, axes="ZTYX", **QUICK),
        limpid.deconvolve(movie.swapaxes(0, 1), psf, axes="ZTYX", **QUICK),
    )
    with limpid.Solver(tensor, psf, axes="TZYX", **QUICK) as solver, ThreadPoolExecutor(4) as pool:
        for time, result in enumerate(pool.map(solver, [*tensor] * 3)):
            assert np.abs(on_host(result) - expected[time % 4]).max() < 1e-4 * expected.max()


def test_it_waits_for_the_callers_stream(psf):
    image = with_fault("none").astype(np.float32)
    solver = limpid.Solver(image, psf, **QUICK)
    expected, source = solver(image), torch.from_numpy(image).cuda()
    with torch.cuda.stream(torch.cuda.Stream()):
        late = torch.zeros_like(source)
        torch.cuda._sleep(500_000_000)
        late.copy_(source)
        assert_alike(solver(late.requires_grad_()), expected)


def test_a_tensor_on_the_host_gives_one(image, psf):
    result = limpid.deconvolve(torch.from_numpy(image), psf, **QUICK)
    assert_array_equal(result.numpy(), limpid.deconvolve(image, psf, **QUICK))


def test_voxels_do_not_pass_through_the_host(psf):
    image = cupy.asarray(scenes.movie((128, 512, 512), 1)[0])
    solver = limpid.Solver(image, psf, **QUICK)
    assert_alike(solver(image), solver(image.get()))
    for work in (lambda: solver(image), lambda: limpid.deskew(image, 30, spacing=scenes.SPACING)):
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
            work()
        profile.export_chrome_trace("trace.json")
        with open("trace.json") as trace:
            events = json.load(trace)["traceEvents"]
        moved = sum(
            e["args"]["bytes"]
            for e in events
            if e.get("cat") == "gpu_memcpy" and "DtoD" not in e["name"]
        )
        assert any(e.get("cat") == "kernel" for e in events)
        assert moved < image.nbytes / 20
