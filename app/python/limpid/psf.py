"""Point spread functions: from the optics, from beads, or fitted to a stack.

Each is a NumPy array, ZYX or CZYX, whose `record` has its spacing. `deconvolve` takes it as it is.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Unpack

import numpy as np

from . import _core
from ._arrays import Held
from ._call import Call, Image, with_axes
from ._keywords import takes_keywords_of
from ._record import RecordedArray, with_record
from ._running import Progress
from ._stack import usual_record

if TYPE_CHECKING:
    from . import _typed_keywords as typed

__all__ = ["extract", "fit", "generate"]


def _made(
    call: Call, image: Held | None, start: Callable[[], _core.Task], progress: Progress
) -> RecordedArray:
    stack, notes = call.follow(start, progress)
    assert stack is not None
    record = replace(usual_record(stack), notes=notes, inputs=image.inputs if image else ())
    volumes = np.empty(record.metadata["shape_tczyx"][1:], np.float32)
    for channel, volume in enumerate(volumes):
        stack.read(0, channel, [0, 0, 0], volume)
    psf: RecordedArray = with_record(volumes.reshape(record.shape), record)
    return psf


@takes_keywords_of("psf generate")
def generate(
    like: Image | None = None,
    *,
    axes: str | None = None,
    progress: Progress = None,
    **keywords: Unpack[typed.Generate],
) -> RecordedArray:
    """Computes a PSF from the optics. `like` is a stack whose file supplies what is not given."""
    call = Call("psf generate", keywords if like is None else with_axes(keywords, like, axes))
    held = None if like is None else call.image(like, axes)
    stack = held.stack if held else None
    return _made(call, held, lambda: _core.generate_psf(call.request, stack), progress)


@takes_keywords_of("psf extract")
def extract(
    image: Image,
    *,
    axes: str | None = None,
    progress: Progress = None,
    **keywords: Unpack[typed.Extract],
) -> RecordedArray:
    """Distils a PSF from a stack of beads."""
    call = Call("psf extract", with_axes(keywords, image, axes))
    held = call.image(image, axes)
    path = call.path_for(image, "image", axes)
    return _made(call, held, lambda: _core.extract_psf(call.request, path), progress)


@takes_keywords_of("psf fit")
def fit(
    image: Image,
    *,
    axes: str | None = None,
    progress: Progress = None,
    **keywords: Unpack[typed.Fit],
) -> RecordedArray:
    """Fits the model to a stack, or to a stack of beads, and gives the middle plane's PSF.

    `deconvolve(image, recipe=psf.record)` uses the fit for every depth.
    """
    call = Call("psf fit", with_axes(keywords, image, axes))
    held = call.image(image, axes)
    return _made(call, held, lambda: _core.fit_psf(call.request, held.stack), progress)
