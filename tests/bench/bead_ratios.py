"""Shows how much of the light of beads of brightness 1:2:5:10 each regulariser keeps."""

import tempfile
from pathlib import Path

import numpy as np
import tifffile
from quality_support import Image, deconvolve

BRIGHTNESS = np.array([1, 2, 5, 10])
PHOTONS = 50_000
SIDE = 24
SIGMA = 1.5
BACKGROUND = 2
SETTINGS = [
    "",
    *(
        f"{flag}{weight}"
        for flag in ("--tv=", "--pnorm=0.5:", "--pnorm=2:", "--l1l2=0.5:", "--hessian=")
        for weight in (0.001, 0.01)
    ),
]


def spot(side: int) -> Image:
    """A Gaussian of unit sum in the middle of a cube."""
    line = np.exp(-0.5 * ((np.arange(side) - side // 2) / SIGMA) ** 2)
    cube: Image = np.einsum("i,j,k->ijk", line, line, line) / line.sum() ** 3
    return cube


def main() -> None:
    image = np.concatenate([PHOTONS * n * spot(SIDE) for n in BRIGHTNESS], axis=2) + BACKGROUND
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        tifffile.imwrite(folder / "data.tif", np.random.default_rng(1).poisson(image).astype("u2"))
        tifffile.imwrite(folder / "psf.tif", spot(13).astype("f4"))
        for setting in SETTINGS:
            flags = ["--background", str(BACKGROUND), "--iterations", "50", *setting.split()]
            cubes = np.split(deconvolve(folder, *flags)[0], len(BRIGHTNESS), axis=2)
            kept = [cube[5:-4, 5:-4, 5:-4].sum() for cube in cubes] / (PHOTONS * BRIGHTNESS)
            worst = np.abs(kept / kept[-1] - 1).max()
            shares = " ".join(f"{100 * share:5.1f}" for share in kept)
            print(f"{setting or 'none':20} kept {shares} %, ratios within {100 * worst:.1f} %")


if __name__ == "__main__":
    main()
