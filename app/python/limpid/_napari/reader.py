"""Opens a stack as a lazy layer for each channel."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import dask.array
import numpy as np

import limpid

ORIGIN_KEY = "limpid"

type LayerData = tuple[Any, dict[str, Any], str]


@dataclass(frozen=True)
class Origin:
    """Where a layer's data come from, as long as nobody has replaced them."""

    stack: limpid.Stack
    key: tuple[int | slice, ...]
    name_of_data: str


def reader_for(path: str | list[str]) -> Callable[[str], list[LayerData]] | None:
    return read if isinstance(path, str) else None


def read(path: str) -> list[LayerData]:
    stack = limpid.open(path)
    planes = (1,) * (stack.ndim - 2) + stack.shape[-2:]
    meta = np.empty((0,) * stack.ndim, stack.dtype)
    whole = dask.array.from_array(stack, planes, name=False, asarray=True, meta=meta)
    return [_layer(stack, whole, index) for index in range(len(stack.channels))]


def _layer(stack: limpid.Stack, whole: Any, index: int) -> LayerData:
    channel = stack.channels[index]
    key = tuple(index if axis == "C" else slice(None) for axis in stack.axes)
    axes = stack.axes.replace("C", "")
    sides = (None,) * (len(axes) - 3) + stack.spacing
    data = whole[key]
    some = {"T": 0, "C": index, "Z": slice(None, None, stack.shape[-3] // 9 + 1)}
    sample = tuple(some.get(axis, slice(None)) for axis in stack.axes)
    settings = {
        "name": stack.path.name.partition(".")[0],
        "scale": [side or 1 for side in sides],
        "units": ["um" if side else "pixel" for side in sides],
        "axis_labels": list(axes.lower()),
        "rgb": False,
        "contrast_limits": display_range(stack[sample]),
        "metadata": {ORIGIN_KEY: Origin(stack, key, data.name)},
    }
    if len(stack.channels) > 1:
        settings["name"] = f"{settings['name']} {channel.name or index + 1}"
        settings["blending"] = "additive"
        usual = ("green", "magenta", "cyan", "yellow")
        stated = channel.colour and any(channel.colour) and f"#{bytes(channel.colour).hex()}"
        settings["colormap"] = stated or usual[index % len(usual)]
    return data, settings, "image"


def display_range(voxels: Any) -> tuple[float, float]:
    """napari would take it from the first plane, which is mostly out of focus."""
    sample = np.asarray(voxels).reshape(-1)[:: voxels.size // 4_000_000 + 1]
    finite = sample[np.isfinite(sample)]
    low, high = np.percentile(finite, [0.1, 99.99]) if finite.size else (0, 0)
    return float(low), float(high if high > low else low + 1)
