"""A stack on disk, as an array that is read where it is sliced."""

import itertools
import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._record import AXES, Channel, Record, Spacing, as_range, picks_of, with_record

type Flags = list[tuple[str, bytes]]


def usual_record(stack: _core.Stack) -> Record:
    """With the axes Z, Y and X, and T and C where there are several."""
    metadata = json.loads(stack.describe())
    lengths = dict(zip(AXES, metadata["shape_tczyx"], strict=True))
    return Record("".join(a for a in AXES if a in "ZYX" or lengths[a] > 1), metadata)


class Stack:
    """What `limpid.open` returns. Slicing it reads voxels, and gives a NumPy array."""

    def __init__(self, path: Path, flags: Flags) -> None:
        self.path = path.absolute()
        self._flags = flags
        self._source = _core.Request("open", flags, None).open(self.path)
        notes = tuple(text for text, _ in self._source.notes())
        self.record = replace(usual_record(self._source), notes=notes, inputs=(self.path,))
        self.dtype: np.dtype[Any] = np.dtype(self._source.sample_type())

    @property
    def shape(self) -> tuple[int, ...]:
        return self.record.shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def axes(self) -> str:
        """ZYX, after T and C if there are several time points or channels."""
        return self.record.axes

    @property
    def spacing(self) -> Spacing:
        """The voxel size as (z, y, x) in micrometres. A side that the file lacks is None."""
        return self.record.spacing

    @property
    def channels(self) -> tuple[Channel, ...]:
        return self.record.channels

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        return f"<limpid.Stack {self.path.name!r}, {self.axes} {self.shape}, {self.dtype}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Stack, (self.path, self._flags)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("A Stack is on disk, so it cannot become an array without a copy.")
        return np.asarray(self[...], dtype)

    def __getitem__(self, key: Any) -> Any:
        picks = picks_of(key, self.shape)
        if picks is None:
            return np.asarray(self)[key]
        taken = dict(zip(self.axes, map(as_range, picks), strict=True))
        voxels = self._read(*(taken.get(axis, range(1)) for axis in AXES))
        shape = [len(pick) for pick in picks if isinstance(pick, range)]
        return with_record(voxels.reshape(shape)[()], self.record.cropped(key))

    def _read(self, times: range, channels: range, *box: range) -> NDArray[Any]:
        voxels = np.empty([len(axis) for axis in (times, channels, *box)], self.dtype)
        if voxels.size == 0:
            return voxels
        planes, rows, columns = box
        corner = [min(axis[0], axis[-1]) for axis in (rows, columns)]
        plane = np.empty([1, *(abs(a[-1] - a[0]) + 1 for a in (rows, columns))], self.dtype)
        for (i, time), (j, channel) in itertools.product(enumerate(times), enumerate(channels)):
            if all(axis.step == 1 for axis in box):
                self._source.read(time, channel, [planes.start, *corner], voxels[i, j])
                continue
            for k, z in enumerate(planes):
                self._source.read(time, channel, [z, *corner], plane)
                voxels[i, j, k] = plane[0, :: rows.step, :: columns.step]
        return voxels
