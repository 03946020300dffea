"""The GPUs, and the files that they need."""

import importlib.util
import sys
from dataclasses import dataclass
from pathlib import Path

from . import _core


@dataclass(frozen=True)
class Device:
    id: str
    """As `device=` takes it."""
    name: str
    note: str = ""
    """Of the CPU: why no GPU can be used, if none can."""


def devices() -> list[Device]:
    """Lists the GPUs that can be used, and then the CPU."""
    found, why_no_gpu = _core.devices()
    return [Device(key, name, why_no_gpu if key == "cpu" else "") for key, name in found]


def _cufft_outside_system() -> Path | None:
    nvidia = importlib.util.find_spec("nvidia")
    packages = (nvidia.submodule_search_locations or []) if nvidia else []
    folders = [Path(package, "cu13/lib") for package in packages]
    folders += [Path(sys.prefix, "lib"), Path("/usr/local/cuda/lib64")]
    return next(filter(Path.exists, (folder / "libcufft.so.12" for folder in folders)), None)


_core.use_cuda_files(Path(__file__).with_name("limpid-cuda.so"), _cufft_outside_system())
