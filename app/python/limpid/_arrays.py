"""Arrays of NumPy, CuPy and PyTorch as the engine's stacks, in place."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from . import _core
from ._record import AXES, Record, is_of, record_of

# DLPack's numbers.
_DEFAULT_STREAM = 1
_CUDA_MEMORIES = (2, 13)

_TYPES_READ_ON_GPU = {"uint8", "int8", "uint16", "int16", "uint32", "int32", "float32", "float64"}


@dataclass(frozen=True)
class Held:
    """A stack of the engine's, with what must outlive it."""

    stack: _core.Stack
    axes: str
    record: Record | None = None
    array: Any = None
    tensor: _core.Tensor | None = None

    @property
    def inputs(self) -> tuple[Path, ...]:
        return self.record.inputs if self.record else ()


def hold(
    image: Any, axes: str | None, keyword: str, metadata: dict[str, Any] | None = None
) -> Held:
    """`metadata` goes before that of the array's record."""
    record = record_of(image)
    array = _readable(image, keyword)
    axes = _checked_axes(record.axes if record and axes is None else axes, array.shape, keyword)
    if record and record.axes != axes:
        raise ValueError(
            f"axes= is {axes}, but the record of {keyword} says {record.axes}. To name them anew, "
            "pass numpy.asarray() of it."
        )
    address, strides, code, gpu, tensor = _layout(array)
    places = [axes.find(axis) for axis in AXES]
    stack = _core.Stack(
        address,
        [array.shape[place] if place >= 0 else 1 for place in places],
        [strides[place] if place >= 0 else 0 for place in places],
        code,
        gpu,
        json.dumps((record.metadata if record else {}) | (metadata or {})),
    )
    return Held(stack, axes, record, array, tensor)


def empty_like(array: Any, shape: tuple[int, ...]) -> Any:
    """Floats of the same library, in the same place."""
    if is_of("torch", "Tensor", array):
        return array.new_empty(shape, dtype=sys.modules["torch"].float32)
    if is_of("cupy", "ndarray", array):
        with array.device:
            return sys.modules["cupy"].empty(shape, np.float32)
    return np.empty(shape, np.float32)


def _checked_axes(axes: str | None, shape: tuple[int, ...], keyword: str) -> str:
    if not 2 <= len(shape) <= len(AXES) or 0 in shape:
        raise ValueError(f"{keyword} must have 2 to 5 dimensions and some voxels, not {shape}.")
    if axes is None and len(shape) > 3:
        remedy = 'Say what they are with axes=, such as "TZYX" or "ZCYX".'
        if keyword != "image":
            remedy = "Give one volume" + (", or a list of them." if keyword == "psf" else ".")
        raise ValueError(f"{keyword} has {len(shape)} dimensions. {remedy}")
    letters = AXES[-len(shape) :] if axes is None else str(axes).upper()
    if len(set(letters)) != len(letters) or len(letters) != len(shape):
        raise ValueError(f"axes= needs another letter for each side of {shape}, not {axes!r}.")
    if not set("YX") <= set(letters) <= set(AXES):
        raise ValueError(f"axes= takes Y, X and any of T, C and Z, not {axes!r}.")
    return letters


def _readable(image: Any, keyword: str) -> Any:
    """The array itself, unless its type needs a copy."""
    is_tensor = is_of("torch", "Tensor", image)
    if is_tensor or is_of("cupy", "ndarray", image):
        name = str(image.dtype).removeprefix("torch.")
        if name.startswith("complex"):
            raise TypeError(f"{keyword} must hold real numbers, not {name}.")
        if name not in _TYPES_READ_ON_GPU:
            name = "float64" if name.endswith("64") else "uint8" if name == "bool" else "float32"
        if is_tensor:
            return image.detach().to(getattr(sys.modules["torch"], name))
        with image.device:
            return image.astype(name, copy=False)
    if hasattr(image, "__dlpack_device__") and not isinstance(image, np.ndarray):
        if image.__dlpack_device__()[0] in _CUDA_MEMORIES:
            raise TypeError(f"On a GPU, {keyword} must be CuPy's or PyTorch's. Use from_dlpack().")
    array = np.asarray(image)
    if array.dtype.kind not in "buif":
        raise TypeError(f"{keyword} must hold real numbers, not {array.dtype}.")
    if np.ma.is_masked(image):
        return np.where(image.mask, np.float32(np.nan), array)
    return array


def _layout(array: Any) -> tuple[int, list[int], str, int | None, _core.Tensor | None]:
    """Its address, strides in bytes, type, GPU and DLPack tensor."""
    if is_of("torch", "Tensor", array) and not array.is_cuda:
        array = array.numpy()
    if isinstance(array, np.ndarray):
        return array.ctypes.data, list(array.strides), array.dtype.str, None, None
    is_tensor = is_of("torch", "Tensor", array)
    # Each library orders its work for the GPU that is current.
    with sys.modules["torch"].cuda.device(array.device) if is_tensor else array.device:
        tensor = _core.Tensor(array.__dlpack__(stream=_DEFAULT_STREAM))
    code = np.dtype(str(array.dtype).removeprefix("torch.")).str
    return tensor.address(), tensor.strides(), code, array.__dlpack_device__()[1], tensor
