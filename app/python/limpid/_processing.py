"""The functions that make a new image of an image."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Concatenate, Protocol, Self, Unpack, cast, overload

from numpy.typing import ArrayLike

from . import _core
from ._arrays import Held, empty_like, hold
from ._call import Call, Image, StrPath, with_axes
from ._keywords import takes_keywords_of
from ._record import AXES, Record, RecordedArray, with_record
from ._running import Progress

if TYPE_CHECKING:
    from . import _typed_keywords as typed


class OnDevice(Protocol):
    """CuPy's or PyTorch's."""

    @property
    def __cuda_array_interface__(self) -> Any: ...


class Processing[**Rest](Protocol):
    @overload
    def __call__(self, image: OnDevice, *rest: Rest.args, **named: Rest.kwargs) -> Any: ...
    @overload
    def __call__(self, image: Image, *rest: Rest.args, **named: Rest.kwargs) -> RecordedArray: ...


def _command[**Rest](function: Callable[Concatenate[Image, Rest], Any]) -> Processing[Rest]:
    return cast("Processing[Rest]", takes_keywords_of(function.__name__)(function))


def _result(
    call: Call,
    job: _core.Job,
    image: Held,
    description: str,
    run: Callable[[_core.Stack], _core.Task],
    progress: Progress,
) -> Any:
    metadata = json.loads(description)
    lengths = dict(zip(AXES, metadata["shape_tczyx"], strict=True))
    axes = "".join(a for a in AXES if a not in image.axes and lengths[a] > 1) + image.axes
    array = empty_like(image.array, tuple(lengths[axis] for axis in axes))
    result = hold(array, axes, "image")
    _, notes = call.follow(lambda: run(result.stack), progress)
    metadata["recipe"] = json.loads(result.stack.provenance())
    inputs = (*image.inputs, *call.inputs, *(file.absolute() for file in job.files()))
    return with_record(array, Record(axes, metadata, notes, inputs))


def _describe(call: Call, job: _core.Job, image: Held) -> str:
    with call.errors():
        return job.describe_result(image.stack)


def _job(call: Call, image: Held) -> _core.Job:
    with call.errors():
        return _core.Job(call.request, image.stack)


def _process(
    command: str,
    image: Image,
    axes: str | None,
    progress: Progress,
    keywords: Mapping[str, Any],
    psf_spacing: Sequence[float | None] | None = None,
) -> Any:
    call = Call(command, with_axes(keywords, image, axes), psf_spacing)
    held = call.image(image, axes)
    job = _job(call, held)
    return _result(call, job, held, _describe(call, job, held), job.run, progress)


@_command
def deconvolve(
    image: Image,
    psf: Image | Sequence[Image] | None = None,
    *,
    axes: str | None = None,
    psf_spacing: Sequence[float | None] | None = None,
    progress: Progress = None,
    **keywords: Unpack[typed.Deconvolve],
) -> Any:
    """Deconvolves an array, a Stack or a file. Auto chooses whatever is not given.

    The result is float32, in the image's units less the background. It is an array of the image's
    library, with the same axes, and its `record` has the spacing, the recipe and the notes.

    `axes` names the dimensions of an array that is not ZYX or YX. A PSF array is taken to have the
    image's spacing, unless it has a record or `psf_spacing` is given. `progress` is True, False or
    a function that takes the share that is done; what that function raises stops the work.
    """
    return _process("deconvolve", image, axes, progress, {"psf": psf, **keywords}, psf_spacing)


@_command
def denoise(
    image: Image,
    *,
    axes: str | None = None,
    progress: Progress = None,
    **keywords: Unpack[typed.Denoise],
) -> Any:
    """Smooths noise by a regulariser, without a PSF. The rest is as in `deconvolve`."""
    return _process("denoise", image, axes, progress, keywords)


@_command
def deskew(
    image: Image,
    angle: float,
    *,
    axes: str | None = None,
    progress: Progress = None,
    **keywords: Unpack[typed.Deskew],
) -> Any:
    """Deskews a light-sheet scan, whose spacing in z is its step.

    The result's `record.spacing` is its new voxel size. The rest is as in `deconvolve`.
    """
    return _process("deskew", image, axes, progress, {"angle": angle, **keywords})


@_command
def transform(
    image: Image,
    matrix: ArrayLike | StrPath,
    *,
    axes: str | None = None,
    progress: Progress = None,
    **keywords: Unpack[typed.Transform],
) -> Any:
    """Moves each point (z, y, x, 1) to `matrix` times it. The rest is as in `deconvolve`."""
    return _process("transform", image, axes, progress, {"matrix": matrix, **keywords})


@_command
def register(
    image: Image,
    reference: Image | None = None,
    *,
    axes: str | None = None,
    progress: Progress = None,
    **keywords: Unpack[typed.Register],
) -> Any:
    """Shifts an image onto a reference, or its channels onto one of them.

    The result's `record.shifts` says how far each lay off. The rest is as in `deconvolve`.
    """
    if reference is None and keywords.get("onto_channel") is None:
        raise ValueError("Give reference= or onto_channel=.")
    return _process("register", image, axes, progress, {"reference": reference, **keywords})


class Solver:
    """Deconvolves the time points of a series one by one, and keeps its PSF, plans and memory.

        with limpid.Solver(movie, psf, axes="TZYX", iterations=30) as solver:
            for volume in movie:
                sharp = solver(volume)

    Several threads may call one solver. They take turns.
    """

    @takes_keywords_of("deconvolve")
    def __init__(
        self,
        example: Image,
        psf: Image | Sequence[Image] | None = None,
        *,
        axes: str | None = None,
        psf_spacing: Sequence[float | None] | None = None,
        progress: Progress = None,
        **keywords: Unpack[typed.Deconvolve],
    ) -> None:
        """Takes what `deconvolve` does. `example` is the series, or as much as there is of it yet.

        The PSF's fit, Auto's choice, and the camera's noise, offset and hot pixels are taken from
        the example. All else is measured in each volume, and no call depends on an earlier one.
        """
        if keywords.get("report") is not None:
            raise ValueError("report= is for limpid.deconvolve().")
        call = Call(
            "deconvolve",
            with_axes({"psf": psf, **keywords}, example, axes),
            psf_spacing,
            lasting=True,
        )
        held = call.image(example, axes)
        job = _job(call, held)
        _, self.notes = call.follow(job.begin_series, progress)
        self.recipe: dict[str, Any] = json.loads(job.series_record())
        self._axes = held.axes
        self._latest: tuple[object, str] = None, ""
        self._open: tuple[Call, _core.Job] | None = call, job

    @overload
    def __call__(
        self, image: OnDevice, *, axes: str | None = None, progress: Progress = None
    ) -> Any: ...
    @overload
    def __call__(
        self, image: Image, *, axes: str | None = None, progress: Progress = None
    ) -> RecordedArray: ...
    def __call__(self, image: Any, *, axes: str | None = None, progress: Progress = None) -> Any:
        """Deconvolves one time point or several. An array has the example's axes, with T or not."""
        if (opened := self._open) is None:
            raise ValueError("The solver is closed.")
        call, job = opened
        if axes is None and not hasattr(image, "record") and hasattr(image, "ndim"):
            usual = (self._axes, self._axes.replace("T", ""))
            axes = next((each for each in usual if len(each) == image.ndim), None)
        held = call.image(image, axes, is_first=False)
        # Working it out takes a good part of a GPU's iteration.
        kind = None if held.record else (held.axes, held.array.shape, held.array.dtype)
        latest_kind, description = self._latest
        if kind is None or kind != latest_kind:
            self._latest = kind, (description := _describe(call, job, held))
        return _result(
            call, job, held, description, lambda to: job.run_next(held.stack, to), progress
        )

    def close(self) -> None:
        """Frees its memory."""
        self._open = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
