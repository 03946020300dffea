"""Deconvolves 8.6 Gvoxel from OME-Zarr to OME-Zarr on a GPU that has only 8 GB free.

Usage: large_volume.py FOLDER [ITERATIONS...]. It needs CuPy, and 55 GB of disk in the folder.
"""

import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cupy
import numpy as np
import tifffile
from cupyx.scipy.ndimage import gaussian_filter

SHAPE = (1024, 2048, 4096)
SLAB = 64
SIGMAS = (2.5, 1.6, 1.6)
FREE_BYTES = 8 * 10**9
ACROSS_SEAMS = "1984:2112,960:1088,480:544"


def write_inputs(folder: Path) -> None:
    """Blurred spots with photon noise on an offset of 100, which compress as real data do."""
    volume = tifffile.memmap(
        folder / "in.tif", shape=SHAPE, dtype="u2", imagej=True, metadata={"axes": "ZYX"}
    )
    for z in range(0, SHAPE[0], SLAB):
        spots = (cupy.random.random((SLAB, *SHAPE[1:]), dtype="f4") < 5e-4) * np.float32(40_000)
        light = gaussian_filter(spots, SIGMAS) + 10
        volume[z : z + SLAB] = (cupy.random.poisson(light, dtype="i4") + 100).astype("u2").get()
    del volume, spots, light
    cupy.get_default_memory_pool().free_all_blocks()
    subprocess.run(["limpid", "convert", "in.tif", "-qo", "in.ome.zarr"], cwd=folder, check=True)
    (folder / "in.tif").unlink()
    lines = [np.exp(-0.5 * (np.arange(-4 * s, 4 * s + 1) / s) ** 2) for s in np.round(SIGMAS)]
    tifffile.imwrite(folder / "psf.tif", np.einsum("i,j,k", *lines).astype("f4"))


def gigabytes_in(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e9


def forget_cached(store: Path) -> None:
    for file in filter(Path.is_file, store.rglob("*")):
        with file.open("rb") as opened:
            os.posix_fadvise(opened.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def seconds_to_copy_plainly(folder: Path, gigabytes: float) -> float:
    """Reads the input from the disk while it writes and flushes as many bytes as the result has."""
    block = np.random.default_rng(1).bytes(10**8)

    def write(name: str) -> None:
        with (folder / name).open("wb", buffering=0) as file:
            for _ in range(round(10 * gigabytes / len(names))):
                file.write(block)
                os.fdatasync(file.fileno())

    names = [f"plain{number}" for number in range(4)]
    inputs = [file for file in (folder / "in.ome.zarr").rglob("*") if file.is_file()]
    forget_cached(folder / "in.ome.zarr")
    start = time.perf_counter()
    with ThreadPoolExecutor(len(names) + 8) as pool:
        writers = pool.map(write, names)
        list(pool.map(lambda file: len(file.read_bytes()), inputs))
        list(writers)
    seconds = time.perf_counter() - start
    for name in names:
        (folder / name).unlink()
    return seconds


def error_across_seams(folder: Path, iterations: str) -> float:
    """Against the same box, solved on its own in one piece."""
    for command in (
        f"crop out.ome.zarr --box {ACROSS_SEAMS} -o tiled.tif",
        f"deconvolve in.ome.zarr --psf psf.tif --iterations {iterations} "
        f"--region {ACROSS_SEAMS} -o alone.tif",
    ):
        subprocess.run(["limpid", *command.split(), "-q", "--overwrite"], cwd=folder, check=True)
    tiled, alone = (tifffile.imread(folder / name) for name in ("tiled.tif", "alone.tif"))
    print(f"  the box has a mean of {tiled.mean():.2f}, and a median of {np.median(tiled):.2g}")
    return float(np.linalg.norm(tiled - alone) / np.linalg.norm(alone))


def measure(folder: Path, iterations: str) -> None:
    query = "nvidia-smi --query-gpu=utilization.gpu --format=csv,noheader,nounits -lms 100"
    command = "limpid deconvolve in.ome.zarr --psf psf.tif -o out.ome.zarr --device cuda:0"
    forget_cached(folder / "in.ome.zarr")
    with subprocess.Popen(query.split(), stdout=subprocess.PIPE, text=True) as sampler:
        start = time.perf_counter()
        subprocess.run([*command.split(), "--iterations", iterations], cwd=folder, check=True)
        seconds = time.perf_counter() - start
        sampler.terminate()
        busy = np.mean([float(line) for line in sampler.communicate()[0].split()])
    print(
        f"{iterations} iterations: {seconds:.1f} s, {np.prod(SHAPE) / seconds / 1e6:.0f} Mvoxel/s, "
        f"GPU busy {busy:.0f} %, {gigabytes_in(folder / 'in.ome.zarr'):.1f} GB in, "
        f"{gigabytes_in(folder / 'out.ome.zarr'):.1f} GB out",
        flush=True,
    )
    print(f"  across seams, L2 {100 * error_across_seams(folder, iterations):.4f} %", flush=True)
    written = gigabytes_in(folder / "out.ome.zarr")
    shutil.rmtree(folder / "out.ome.zarr")
    plain = seconds_to_copy_plainly(folder, written)
    floor = max(plain, seconds * busy / 100)
    print(f"  plain reading and writing {plain:.1f} s; {seconds / floor:.2f} times the floor")


def main() -> None:
    folder = Path(sys.argv[1])
    if not (folder / "in.ome.zarr").exists():
        write_inputs(folder)
    ballast = cupy.cuda.Memory(cupy.cuda.Device().mem_info[0] - FREE_BYTES)
    for iterations in sys.argv[2:] or ["20"]:
        measure(folder, iterations)
    del ballast


if __name__ == "__main__":
    main()
