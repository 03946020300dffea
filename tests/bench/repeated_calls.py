"""Times repeated calls of a Solver on GPU arrays against their iterations, and watches memory.

PYTHONPATH=build/python python tests/bench/repeated_calls.py [CALLS]
"""

import statistics
import sys
import time
import warnings
from typing import Any

import cupy
import limpid
import numpy as np
import psutil
import torch
from cupyx.scipy.ndimage import gaussian_filter

SHAPE = (128, 512, 512)
SPACING = (0.2, 0.1, 0.1)
OPTICS = {"model": "confocal", "na": 1.2, "immersion_index": 1.33, "emission": 520}


def frame(seed: int, hot_pixels: int) -> Any:
    random = cupy.random.default_rng(seed)
    spots = (random.random(SHAPE, np.float32) < 2e-5) * np.float32(3e4)
    light = random.poisson(gaussian_filter(spots, (2, 1.2, 1.2)).astype(float))
    counts = 100 + 2 * light + 3 * random.standard_normal(SHAPE, np.float32)
    counts[:, 7 : 7 + 9 * hot_pixels : 9, 11] += 500
    return counts.round().astype(np.uint16)


def milliseconds(frames: list[Any], psf: Any, iterations: int) -> float:
    times = []
    with limpid.Solver(frames[0], psf, spacing=SPACING, iterations=iterations) as solver:
        for each in frames * 5:
            start = time.perf_counter()
            solver(each)
            times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[2:])


def used_mib() -> str:
    free, total = cupy.cuda.runtime.memGetInfo()
    return (
        f"GPU {(total - free) / 2**20:.0f}, host {psutil.Process().memory_info().rss / 2**20:.1f}"
    )


def main() -> None:
    warnings.simplefilter("ignore", limpid.LimpidWarning)
    calls = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    psf = limpid.psf.generate(**OPTICS, spacing=SPACING, size=(31, 41, 41))
    print(limpid.devices()[0].name)
    clean = [frame(seed, 0) for seed in range(3)]
    tensors = [torch.from_dlpack(each.astype(np.float32)) for each in clean]
    widefield = limpid.psf.generate(**OPTICS | {"model": "widefield"}, spacing=SPACING)
    for name, (frames, kernel) in {
        "CuPy, uint16": (clean, psf),
        "PyTorch, float32": (tensors, psf),
        f"CuPy, widefield PSF {widefield.shape}": (clean, widefield),
        "CuPy, hot pixels": ([frame(seed, 20) for seed in range(3)], psf),
        "NumPy, uint16": ([each.get() for each in clean], psf),
    }.items():
        times = {count: milliseconds(frames, kernel, count) for count in (20, 30, 50, 120)}
        each = (times[120] - times[20]) / 100
        over = ", ".join(f"{times[n] / (n * each) - 1:.1%} at {n}" for n in (20, 30, 50))
        print(f"{name}: {each:.3f} ms an iteration, {times[30] - 30 * each:.2f} ms more: {over}")
    for name, frames in {"CuPy": clean, "PyTorch": tensors}.items():
        with limpid.Solver(frames[0], psf, spacing=SPACING, iterations=3) as solver:
            for call in range(calls + 1):
                solver(frames[call % 3])
                if call in (10, calls // 2, calls):
                    print(f"{name}, MiB after {call} calls: {used_mib()}")
        print(f"Closed: {used_mib()}")


if __name__ == "__main__":
    main()
