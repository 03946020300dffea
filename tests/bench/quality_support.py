"""Runs the `limpid` that is on the PATH, for the benchmarks of image quality."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import tifffile
from numpy.typing import NDArray

Image = NDArray[np.float64]


def read(path: Path) -> Image:
    return np.asarray(tifffile.imread(path), dtype=np.float64)


def deconvolve(folder: Path, *flags: str) -> tuple[Image, str]:
    """Returns the result for the folder's data.tif and psf.tif, and the program's messages."""
    with tempfile.TemporaryDirectory() as scratch:
        result = Path(scratch) / "result.tif"
        inputs = [str(folder / "data.tif"), "--psf", str(folder / "psf.tif")]
        run = subprocess.run(
            ["limpid", "deconvolve", *inputs, "-o", str(result), *flags],
            capture_output=True,
            text=True,
            check=False,
        )
        if run.returncode != 0:
            raise RuntimeError(run.stderr)
        return read(result), run.stderr
