"""The solver, threads, progress and Ctrl-C."""

import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import dask.array
import limpid
import numpy as np
import pytest
import scenes
from numpy.testing import assert_array_equal

QUICK = {"iterations": 4, "device": "cpu", "spacing": scenes.SPACING}


@pytest.mark.parametrize("keywords", [{}, {"deskew": 30}, {"iterations": None}])
def test_a_solver_gives_the_time_points_of_the_whole_series(psf, keywords):
    movie = scenes.movie((20, 64, 64))
    expected = limpid.deconvolve(movie, psf, axes="TZYX", **QUICK | keywords)
    with limpid.Solver(movie, psf, axes="TZYX", **QUICK | keywords) as solver:
        assert solver.recipe["iterations"] == expected.record.recipe["iterations"]
        for time in (3, 0, 1, 3):
            assert_array_equal(solver(movie[time]), expected[time])
        assert_array_equal(solver(movie[1:3]), expected[1:3])
    with pytest.raises(ValueError, match="closed"):
        solver(movie[0])


def test_a_solver_follows_the_offset_from_one_example(psf):
    movie = scenes.movie((20, 96, 96))
    solver = limpid.Solver(movie[0], psf, **QUICK)
    assert_array_equal(solver(movie[0]), limpid.deconvolve(movie[0], psf, **QUICK))
    assert solver(movie[3]).record.recipe["run"]["frames"][0]["background"] == pytest.approx(
        109, abs=0.2
    )


def test_a_solver_refuses_another_kind_of_stack(image, psf):
    limpid.save("a.tif", image, spacing=scenes.SPACING)
    limpid.save("b.tif", image, spacing=(0.5, 0.1, 0.11))
    solver = limpid.Solver("a.tif", psf, iterations=1)
    assert solver(image).record.spacing == pytest.approx(scenes.SPACING)
    for other in (image[1:], image / 65535, "b.tif"):
        with pytest.raises(ValueError, match="Make another"):
            solver(other)


def test_a_solver_learns_nothing_from_a_blank_example_and_keeps_its_own_flat(image, psf):
    flat = np.linspace(900, 1100, 52) * np.ones((44, 1))
    keywords = QUICK | {"dark_offset": 100, "flat": flat}
    solver = limpid.Solver(np.zeros_like(image), psf, **keywords)
    expected = limpid.deconvolve(image, psf, **keywords)
    flat[:20] *= 2
    assert_array_equal(solver(image), expected)
    with pytest.raises(ValueError, match="drift= compares time points"):
        limpid.Solver(image, psf, drift=True)


def test_threads_and_dask(psf):
    movie = scenes.movie()
    solver = limpid.Solver(movie[0], psf, **QUICK)
    for function in (solver, lambda volume: limpid.deconvolve(volume, psf, **QUICK)):
        expected = [function(volume) for volume in movie]
        with ThreadPoolExecutor(4) as pool:
            assert_array_equal(list(pool.map(function, [*movie] * 3)), expected * 3)
    lazy = dask.array.from_array(movie, (1, -1, -1, -1))
    blocks = lazy.map_blocks(limpid.deconvolve, psf=psf, axes="TZYX", dtype=np.float32, **QUICK)
    assert_array_equal(blocks.compute(), expected)
    assert_array_equal(
        lazy.map_blocks(solver, axes="TZYX", dtype=np.float32).compute(), [solver(v) for v in movie]
    )


def test_other_threads_run_and_progress_can_stop_the_work(image, psf):
    working, answered = threading.Event(), threading.Event()
    threading.Thread(target=lambda: working.wait() and answered.set()).start()
    shares = []

    def watch(share):
        shares.append(share)
        if answered.is_set():
            raise InterruptedError
        if share > 0:
            working.set()

    with pytest.raises(InterruptedError):
        limpid.deconvolve(image, psf, iterations=10_000, tv=0.01, device="cpu", progress=watch)
    assert shares == sorted(shares) and 0 < shares[-1] < 1
    limpid.deconvolve(image, psf, **QUICK, progress=shares.append)
    assert shares[-1] == 1


def test_ctrl_c_stops_a_call_and_the_next_one_works():
    script = """
import numpy, limpid
image = numpy.random.default_rng(0).poisson(50, (32, 128, 128))
optics = dict(model="confocal", na=1.2, immersion_index=1.33, emission=520)
psf = limpid.psf.generate(**optics, spacing=(0.3, 0.1, 0.1))
try:
    limpid.deconvolve(image, psf, iterations=10_000, device="cpu", progress=True)
except KeyboardInterrupt:
    print(limpid.deconvolve(image, psf, iterations=1).shape)"""
    with subprocess.Popen(
        [sys.executable, "-Wignore", "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        assert child.stderr.read(9) == b"\rLimpid ["
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=60)[0] == b"(32, 128, 128)\n"
