"""What is known of an array besides its voxels."""

import copy
import functools
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

AXES = "TCZYX"

type Spacing = tuple[float | None, float | None, float | None]


@dataclass(frozen=True)
class Channel:
    """What the file does not state is None."""

    name: str | None = None
    colour: tuple[int, int, int] | None = None
    emission: float | None = None
    excitation: float | None = None
    modality: str | None = None


@dataclass(frozen=True, repr=False)
class Record:
    """The calibration of an array, and how Limpid made it."""

    axes: str
    """A letter of TCZYX for each dimension."""
    metadata: dict[str, Any]
    """As `limpid info --json` prints it."""
    notes: tuple[str, ...] = ()
    """All that Limpid had to say, the warnings included."""
    inputs: tuple[Path, ...] = field(default=(), compare=False)
    """The files that it comes from, which `save` never replaces."""

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.metadata["shape_tczyx"][AXES.index(axis)] for axis in self.axes)

    @property
    def spacing(self) -> Spacing:
        """The voxel size as (z, y, x) in micrometres. A side that is not known is None."""
        sides = self.metadata["voxel_um"]
        return sides["z"], sides["y"], sides["x"]

    @property
    def channels(self) -> tuple[Channel, ...]:
        return (
            tuple(
                Channel(
                    stated["name"],
                    stated["colour"] and tuple(stated["colour"]),
                    stated["emission_nm"],
                    stated["excitation_nm"],
                    stated["modality"],
                )
                for stated in self.metadata["channels"]
            )
            or (Channel(),) * self.metadata["shape_tczyx"][1]
        )

    @property
    def recipe(self) -> dict[str, Any]:
        """Every setting, with those that Auto chose. Empty unless this is a whole result."""
        return copy.deepcopy(self.metadata["recipe"]) or {}

    @property
    def shifts(self) -> list[tuple[float, float, float]]:
        """The voxels, as (z, y, x), by which each aligned image lay from its reference."""
        measured = self.recipe.get("run", {}).get("measurements", [])
        return [tuple(each["shift_voxels"][::-1]) for each in measured if "shift_voxels" in each]

    def __repr__(self) -> str:
        return f"Record(axes={self.axes!r}, shape={self.shape}, spacing={self.spacing})"

    def cropped(self, key: object) -> "Record | None":
        """For `array[key]`. None unless that is a grid with Y and X, in their own direction."""
        picks = picks_of(key, self.shape)
        if picks is None:
            return None
        whole = dict(zip(AXES, map(range, self.metadata["shape_tczyx"]), strict=True))
        kept = whole | dict(zip(self.axes, map(as_range, picks), strict=True))
        axes = "".join(
            a for a, pick in zip(self.axes, picks, strict=True) if isinstance(pick, range)
        )
        if not {"Y", "X"} <= set(axes) or any(not r or r.step < 1 for r in kept.values()):
            return None
        sides, seconds = self.metadata["voxel_um"], self.metadata["seconds_per_time_point"]
        picked = slice(kept["C"].start, kept["C"].stop, kept["C"].step)
        is_whole_volumes = all(kept[axis] == whole[axis] for axis in "ZYX")
        changes = {
            "shape_tczyx": [len(kept[axis]) for axis in AXES],
            "channels": self.metadata["channels"][picked],
            "voxel_um": {
                axis: side and side * kept[axis.upper()].step for axis, side in sides.items()
            },
            "seconds_per_time_point": seconds and seconds * kept["T"].step,
            "origin_um": [
                start + kept[axis].start * (sides[axis.lower()] or 1)
                for axis, start in zip("XYZ", self.metadata["origin_um"], strict=True)
            ],
            "recipe": self.metadata["recipe"]
            if kept == whole
            else self._recipe_of_psfs(picked)
            if is_whole_volumes
            else None,
        }
        return Record(axes, self.metadata | changes, self.notes, self.inputs)

    def with_other_values(self) -> "Record":
        return replace(self, metadata=self.metadata | {"recipe": self._recipe_of_psfs(slice(None))})

    def _recipe_of_psfs(self, channels: slice) -> dict[str, Any] | None:
        """It says what share of the light they hold, which stays so when they are scaled."""
        recipe: dict[str, Any] = self.metadata["recipe"] or {}
        if "light-shares" not in (run := recipe.get("run", {})):
            return None
        return recipe | {"run": run | {"light-shares": run["light-shares"][channels]}}


def as_range(pick: int | range) -> range:
    return pick if isinstance(pick, range) else range(pick, pick + 1)


def picks_of(key: object, shape: tuple[int, ...]) -> list[int | range] | None:
    """What `key` takes along each axis. None unless it is made of integers and slices."""
    parts: list[Any] = list(key) if isinstance(key, tuple) else [key]
    kinds = (int, np.integer, slice, type(Ellipsis))
    if not all(isinstance(part, kinds) and not isinstance(part, bool) for part in parts):
        return None
    if Ellipsis not in parts:
        parts.append(Ellipsis)
    gap = parts.index(Ellipsis)
    parts[gap : gap + 1] = [slice(None)] * (len(shape) - len(parts) + 1)
    if len(parts) != len(shape):
        raise IndexError(f"too many indices for {len(shape)} dimensions")
    return [range(length)[part] for part, length in zip(parts, shape, strict=True)]


class RecordedArray(np.ndarray[tuple[Any, ...], np.dtype[Any]]):
    """A NumPy array with a `record`, which Limpid's functions read.

    Copies, crops and voxelwise arithmetic keep its calibration. Nothing else does.
    """

    record: Record

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        is_voxelwise = context and context[0].signature is None and array.shape == self.shape
        record = record_of(self) if is_voxelwise else None
        if array is not self:
            array = array.view(np.ndarray)[()]
        if record is None:
            return array
        array = array if array is self else array.view(RecordedArray)
        array.record = record.with_other_values()
        return array

    def __getitem__(self, key: Any) -> Any:
        part = self.view(np.ndarray)[key]
        record = record_of(self)
        return with_record(part, record.cropped(key) if record and np.ndim(part) > 1 else None)

    def copy(self, order: Any = "C") -> Any:
        return with_record(self.view(np.ndarray).copy(order), record_of(self))

    def astype(self, *rest: Any, **named: Any) -> Any:
        return with_record(self.view(np.ndarray).astype(*rest, **named), record_of(self))

    def __reduce_ex__(self, protocol: Any) -> Any:
        return with_record, (self.view(np.ndarray), record_of(self))

    def __copy__(self) -> Any:
        return self.copy("K")

    def __deepcopy__(self, memo: Any) -> Any:
        return self.copy("K")


def is_of(library: str, kind: str, array: Any) -> bool:
    return library in sys.modules and isinstance(array, getattr(sys.modules[library], kind))


@functools.cache
def _recorded_cupy_array() -> type:
    return type("RecordedArray", (sys.modules["cupy"].ndarray,), {})


def with_record(array: Any, record: Record | None) -> Any:
    if record is None:
        return array
    if isinstance(array, np.ndarray):
        array = array.view(RecordedArray)
    elif is_of("cupy", "ndarray", array):
        array = array.view(type=_recorded_cupy_array())
    array.record = record
    return array


def record_of(array: Any) -> Record | None:
    record = getattr(array, "record", None)
    # An array can be reshaped in place.
    return record if isinstance(record, Record) and record.shape == tuple(array.shape) else None
