"""How near 3 iterations with each Wiener back projector come to 30 of plain Richardson-Lucy.

    python back_projectors.py REFERENCE_FOLDER

The folder holds scenes.py. Needs NumPy, SciPy, tifffile, and limpid on the PATH.
"""

import importlib
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import tifffile
from scipy.signal import fftconvolve

RIM = 4  # voxels next to a face
SHEET_SIGMA = 0.5  # micrometres
RUNS = {
    "plain 30": ["--iterations", "30", "--acceleration", "none"],
    "plain 3": ["--iterations", "3", "--acceleration", "none"],
    "butterworth 3": ["--iterations", "3", "--back-projector", "butterworth"],
    "masked-wiener 3": ["--iterations", "3", "--back-projector", "masked-wiener"],
}


def deconvolve(folder: Path, background: float, flags: list[str]) -> np.ndarray:
    files = [folder / "data.tif", "--psf", folder / "psf.tif", "-o", folder / "out.tif"]
    options = ["--psf-as-is", "--background", str(background), "--overwrite", "--quiet"]
    subprocess.run(["limpid", "deconvolve", *files, *options, *flags], check=True)
    return tifffile.imread(folder / "out.tif")


def describe(result: np.ndarray, plain: np.ndarray, truth: np.ndarray) -> str:
    rim = np.ones(truth.shape, bool)
    rim[RIM:-RIM, RIM:-RIM, RIM:-RIM] = False
    apart = [np.linalg.norm((result - plain)[at]) / np.linalg.norm(plain[at]) for at in (~rim, rim)]
    psnr = 10 * np.log10(truth.max() ** 2 / np.mean((result - truth) ** 2))
    light = result.sum() / truth.sum()
    return f"inside {apart[0]:6.1%}  rim {apart[1]:6.1%}  PSNR {psnr:.2f}  light {light:.3f}"


def main(reference: str) -> None:
    sys.path.insert(0, reference)
    scenes = importlib.import_module("scenes")
    random = np.random.default_rng(1)
    sides = list(zip(scenes.SHAPE, scenes.PSF_SHAPE, strict=True))
    window = tuple(slice(k // 2, k // 2 + n) for n, k in sides)
    depth = (np.arange(scenes.PSF_SHAPE[0]) - scenes.PSF_SHAPE[0] // 2) * scenes.DZ
    sheet = np.exp(-0.5 * (depth / SHEET_SIGMA) ** 2)[:, None, None]
    detection = scenes.widefield_psf()
    for sample in (scenes.cells, scenes.filaments):
        scene = 500 * sample(tuple(n + k - 1 for n, k in sides), random)
        for optics, shape in (("confocal", detection**2), ("light sheet", detection * sheet)):
            psf = shape / shape.sum()
            blurred = np.maximum(fftconvolve(scene, psf, "valid"), 0)
            data = random.poisson(blurred + scenes.BACKGROUND)
            with tempfile.TemporaryDirectory() as name:
                folder = Path(name)
                scenes.write(folder / "data.tif", data.astype("u2"))
                scenes.write(folder / "psf.tif", psf.astype("f4"))
                results = {run: deconvolve(folder, scenes.BACKGROUND, RUNS[run]) for run in RUNS}
            for run, result in {"raw": data - scenes.BACKGROUND, **results}.items():
                figures = describe(result, results["plain 30"], scene[window])
                print(f"{sample.__name__:10}{optics:12}{run:16}{figures}")


if __name__ == "__main__":
    main(*sys.argv[1:])
