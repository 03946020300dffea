"""How soon preconditioning catches up: python preconditioned_scenes.py LIMPID FOLDER...

Each folder is a matched widefield scene that deep_scenes.py has made, and that file must be on
PYTHONPATH. Auto chooses the regularisers for momentum, and both accelerations run with them.
"""

import json
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import deep_scenes
import tifffile

LIMPID = sys.argv[1]
REFERENCE = ("momentum", 150)
RUNS = [("momentum", 100), *(("preconditioned", n) for n in (30, 40, 50, 70, 100, 150, 300))]


def deconvolve(case: Path, name: str, *flags: str) -> Path:
    result = case / f"{name}.tif"
    command = [LIMPID, "deconvolve", case / "data.ome.tif", "-qo", result, "--overwrite", *flags]
    subprocess.run(command, check=True)
    return result


def describe(case: Path) -> str:
    chosen = deconvolve(case, "auto", "--no-fit-psf", "--acceleration", "momentum")
    truth = tifffile.imread(case / "truth.tif")

    def score_and_light(acceleration: str, iterations: int) -> tuple[float, float]:
        flags = f"--acceleration {acceleration} --iterations {iterations}".split()
        result = tifffile.imread(deconvolve(case, "run", "--recipe", str(chosen), *flags))
        return deep_scenes.score(result, truth), float(result.sum(dtype="f8"))

    score, light = score_and_light(*REFERENCE)
    rows = {f"{name} {count}": score_and_light(name, count) for name, count in RUNS}
    figures = {
        run: f"{own - score:+.2f} dB, {sum_ / light:.3f}" for run, (own, sum_) in rows.items()
    }
    return f"{case}: {score:.2f} dB. Beside that, with the share of light: {json.dumps(figures)}"


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        print(*pool.map(describe, map(Path, sys.argv[2:])), sep="\n")
