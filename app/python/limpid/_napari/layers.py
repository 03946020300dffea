"""From a layer to what `deconvolve` takes, and back."""

import math
from typing import Any

import numpy as np

from .._record import Spacing, record_of
from .reader import ORIGIN_KEY, LayerData, Origin, display_range


def finest(layer: Any) -> Any:
    if layer.rgb:
        raise ValueError(f"{layer.name} is an RGB picture. Split it into its channels first.")
    return layer.data[0] if layer.multiscale else layer.data


def origin_of(layer: Any) -> Origin | None:
    origin = layer.metadata.get(ORIGIN_KEY)
    is_same = isinstance(origin, Origin) and origin.name_of_data == getattr(
        layer.data, "name", None
    )
    return origin if is_same else None


def spacing_of(layer: Any, axes: str) -> Spacing:
    """In micrometres, as a scale without a unit is taken to be, unless it is all ones."""
    if all(scale == 1 for scale in layer.scale) and (record := record_of(layer.data)):
        return record.spacing
    has_units = any(unit.is_compatible_with("um") for unit in layer.units)
    is_stated = not has_units and any(abs(scale) != 1 for scale in layer.scale)

    def side(scale: float, unit: Any) -> float | None:
        if unit.is_compatible_with("um"):
            return abs(float((scale * unit).m_as("um")))
        return abs(float(scale)) if is_stated or abs(scale) != 1 else None

    sides = dict(zip(axes.upper(), map(side, layer.scale, layer.units), strict=False))
    return sides.get("Z"), sides.get("Y"), sides.get("X")


def set_spacing(layer: Any, axes: str, typed: str) -> None:
    """From "Z, Y, X" in micrometres, in which ? leaves a side as it is."""
    scale, units = list(layer.scale), list(layer.units)
    for axis, text in zip("ZYX", typed.split(","), strict=True):
        if text.strip() != "?" and (axis != "Z" or axis in axes.upper()):
            if not 0 < float(text) < math.inf or len(axes) != layer.ndim:
                raise ValueError(typed)
            place = axes.upper().index(axis)
            scale[place], units[place] = math.copysign(float(text), scale[place]), "um"
    layer.units, layer.scale = units, scale


def axes_of(layer: Any) -> str:
    """Empty where its labels do not tell."""
    if record := record_of(layer.data):
        return record.axes
    labels = "".join(str(label)[:1] for label in layer.axis_labels).upper()
    if len(set(labels)) == layer.ndim and set(labels) <= set("TCZYX"):
        return labels
    return "ZYX"[-layer.ndim :] if layer.ndim <= 3 else ""


def look_of(layer: Any) -> dict[str, Any]:
    """What its result has in common with it."""
    kept = (
        "scale",
        "translate",
        "rotate",
        "shear",
        "affine",
        "units",
        "axis_labels",
        "colormap",
        "blending",
        "gamma",
    )
    return {"name": f"{layer.name} deconvolved", "rgb": False} | {
        name: getattr(layer, name) for name in kept
    }


def as_layer(result: Any, look: dict[str, Any]) -> LayerData:
    settings = {"contrast_limits": display_range(result), "metadata": {"record": result.record}}
    return np.asarray(result), look | settings, "image"
