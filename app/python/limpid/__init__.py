"""Deconvolves 3D fluorescence microscope stacks, on an NVIDIA GPU or on the CPU.

Arrays and triples are in NumPy's order: (z, y, x). Lengths are micrometres, wavelengths nanometres
and angles degrees.
"""

from . import psf
from ._core import version as __version__
from ._devices import Device, devices
from ._files import open, save
from ._processing import Solver, deconvolve, denoise, deskew, register, transform
from ._record import Channel, Record, RecordedArray
from ._running import LimpidWarning
from ._stack import Stack

__all__ = [
    "Channel",
    "Device",
    "LimpidWarning",
    "Record",
    "RecordedArray",
    "Solver",
    "Stack",
    "__version__",
    "deconvolve",
    "denoise",
    "deskew",
    "devices",
    "open",
    "psf",
    "register",
    "save",
    "transform",
]
