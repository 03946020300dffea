"""Opening and saving stacks."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from . import _core
from ._call import Call, Image, StrPath, existing
from ._keywords import takes_keywords_of
from ._running import Progress, tell
from ._stack import Stack

if TYPE_CHECKING:
    from . import _typed_keywords as typed


@takes_keywords_of("open")
def open(path: StrPath, **keywords: Unpack[typed.Open]) -> Stack:
    """Opens a file, a folder or a pattern of names, and reads no voxels yet."""
    call = Call("open", keywords)
    with call.errors():
        stack = Stack(existing(path), call.flags())
    tell(stack._source.notes())
    return stack


@takes_keywords_of("save")
def save(
    path: StrPath,
    image: Image,
    *,
    axes: str | None = None,
    progress: Progress = None,
    **keywords: Unpack[typed.Save],
) -> None:
    """Writes .tif for ImageJ, .ome.tif, .ome.zarr, or .ims for Imaris.

    The calibration, channels and recipe in the image's record go with it.
    """
    call = Call("save", keywords)
    if isinstance(image, str | os.PathLike):
        image, axes = open(image, axes=axes), None
    held = call.image(image, axes)
    if held.array is not None and not held.record and keywords.get("spacing") is None:
        tell([("The file gets no voxel size, since the array has none. Give spacing=.", True)])
    file = Path(path).expanduser()
    call.follow(lambda: _core.save(call.request, held.stack, file, held.inputs), progress)
