"""Compares tiled results with untiled ones: tiled_accuracy.py [FLAGS FOR EVERY RUN]."""

import itertools
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import tifffile
from quality_support import Image, deconvolve, read
from scipy.fft import set_workers
from scipy.signal import fftconvolve

SHAPES = [(96, 832, 832), (960, 256, 256)]
OPTICS = "--na 1.3 --immersion-index 1.515 --sample-index 1.515 --emission 520"
VOXEL = "--voxel-size 0.08,0.08,0.16"
PSFS = {
    "widefield": "--model widefield --size 41,41,31",
    "wide widefield": "--model widefield --size 101,101,41",
    "confocal": "--model confocal --excitation 488 --pinhole 1 --size 41,41,31",
}
SETTINGS = [
    "--iterations 20",
    "--iterations 80",
    "--iterations 30 --tv 0.002",
    "--iterations 30 --pnorm 0.8:0.002 --hessian 0.001",
    "--iterations 3 --back-projector butterworth",
]


def scene(shape: tuple[int, ...]) -> Image:
    """Balls and spots, which fade towards one side so that some tiles are nearly empty."""
    random = np.random.default_rng(1)
    light = np.zeros(shape)
    z, y, x = np.ogrid[-8:9, -16:17, -16:17]
    for _ in range(light.size // 60_000):
        corner = [random.integers(n - k) for n, k in zip(shape, (17, 33, 33), strict=True)]
        box = tuple(slice(c, c + k) for c, k in zip(corner, (17, 33, 33), strict=True))
        light[box] += random.uniform(100, 500) * (4 * z**2 + y**2 + x**2 < random.uniform(25, 256))
    light[tuple(random.integers(0, shape, (light.size // 20_000, 3)).T)] += 30_000
    return light * np.geomspace(1, 0.02, shape[2])


def prepare(folder: Path, model: str, shape: tuple[int, ...]) -> None:
    command = f"limpid psf generate {model} {OPTICS} {VOXEL} -q --overwrite -o".split()
    subprocess.run([*command, folder / "psf.tif"], check=True, capture_output=True)
    psf = read(folder / "psf.tif")
    outer = tuple(n + k - 1 for n, k in zip(shape, psf.shape, strict=True))
    with set_workers(-1):
        blurred = np.maximum(fftconvolve(scene(outer), psf / psf.sum(), "valid"), 0)
    counts = np.random.default_rng(2).poisson(blurred + 100).astype("u2")
    tifffile.imwrite(folder / "data.tif", counts, imagej=True, metadata={"axes": "ZYX"})


def compare(folder: Path, flags: list[str]) -> str:
    whole = deconvolve(folder, *flags)[0]
    tiled, messages = deconvolve(folder, *flags, "--memory", "800M")
    plan = re.search(r"in (\d+ tiles.*)\.", messages)
    seams = re.search(r"differ by (.* %)", messages)
    trimmed = ", trimmed" if "halo around" in messages else ""
    error = np.linalg.norm(tiled - whole) / np.linalg.norm(whole)
    return (
        f"L2 {100 * error:.3f} %, light {100 * (tiled.sum() / whole.sum() - 1):+.4f} %, seams "
        f"{seams and seams[1]}; {plan and plan[1]}{trimmed}"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for shape, (name, model) in itertools.product(SHAPES, PSFS.items()):
            prepare(Path(scratch), model, shape)
            for setting in SETTINGS:
                flags = [*setting.split(), *VOXEL.split(), *sys.argv[1:]]
                print(f"{shape}, {name}, {setting}: {compare(Path(scratch), flags)}", flush=True)


if __name__ == "__main__":
    main()
