"""One call's arguments, as the engine takes them."""

import contextlib
import copy
import difflib
import errno
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from . import _core
from ._arrays import Held, hold
from ._keywords import Form, Keyword, keywords_of, name_of
from ._record import Record
from ._running import Progress, follow, tell
from ._stack import Flags, Stack, usual_record
from ._values import texts_of, to_json

type StrPath = str | os.PathLike[str]
type Image = ArrayLike | Stack | StrPath

_OTHER_NAMES = {"voxel_size": "spacing", "n_iters": "iterations", "dzdata": "spacing"}


def existing(path: StrPath) -> Path:
    """It may be a pattern of names."""
    found = Path(path).expanduser()
    if not found.exists() and not set("*?{") & set(found.name):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path))
    return found


class Call:
    """Keeps the arrays that it lends to the engine, or copies of them if it is `lasting`."""

    def __init__(
        self,
        command: str,
        given: Mapping[str, Any],
        psf_spacing: Sequence[float | None] | None = None,
        lasting: bool = False,
    ) -> None:
        self.inputs: list[Path] = []
        self._lasting = lasting
        self._keywords = keywords_of(command)
        self._given = {name: value for name, value in given.items() if value is not None}
        self._psf_spacing = psf_spacing
        self._lent: list[tuple[Held, _core.Loan]] = []
        self._recipe: str | None = None
        self._command = command
        keywords = [self._keyword(name) for name in given]
        with self.errors():
            # The flags after --for-channel are that channel's.
            self._flags = {
                keyword.name: self._flags_of(keyword, self._given[keyword.name])
                for keyword in sorted(keywords, key=lambda each: each.form is Form.CHANNELS)
                if keyword.name in self._given
            }
            if psf_spacing is not None and "psf" not in self._given:
                raise ValueError("psf_spacing= is for a PSF that is given as an array.")
            self.request = self._checked_request()

    def flags(self, without: str = "") -> Flags:
        return [flag for name, own in self._flags.items() if name != without for flag in own]

    def image(self, image: Image, axes: str | None, is_first: bool = True) -> Held:
        """For a path, `axes` is among the call's keywords too."""
        with self.errors():
            if isinstance(image, str | os.PathLike):
                stack = self.request.open(path := existing(image))
                record = replace(usual_record(stack), inputs=(path.absolute(),))
                # The job itself tells of those that the file has.
                tell(note for note in stack.notes() if note[0] not in record.metadata["notes"])
                return Held(stack, record.axes, record)
            unused = [name for name in self._given if name in keywords_of("open")]
            if unused and is_first:
                raise ValueError(f"{unused[0]}= is for reading a file. Give it to limpid.open().")
            return _held(image, axes, "image")

    def path_for(self, image: Image, keyword: str, axes: str | None = None) -> Path:
        """Where the engine finds it."""
        if isinstance(image, Stack) and not image._flags and not image.record.notes:
            image = image.path
        if isinstance(image, str | os.PathLike):
            self.inputs.append(existing(image).absolute())
            return self.inputs[-1]
        metadata = {}
        if keyword == "psf" and self._psf_spacing is not None:
            metadata = {"voxel_um": self._sides_of_psf(self._psf_spacing)}
        held = _held(image, axes, keyword, metadata)
        self.inputs += held.inputs
        if self._lasting and held.array is not None:
            stated = held.record.metadata if held.record else {}
            held = hold(copy.deepcopy(held.array), held.axes, keyword, stated | metadata)
        self._lent.append((held, _core.Loan(held.stack, f"{keyword} array")))
        return self._lent[-1][1].path()

    def follow(
        self, start: Callable[[], _core.Task], progress: Progress
    ) -> tuple[_core.Stack | None, tuple[str, ...]]:
        with self.errors():
            return follow(start, progress, self._worded)

    @contextlib.contextmanager
    def errors(self) -> Iterator[None]:
        """Makes the engine's messages speak of this function's keywords."""
        try:
            yield
        except (ValueError, RuntimeError, MemoryError) as error:
            if len(error.args) == 1 and isinstance(error.args[0], str):
                error.args = (self._worded(error.args[0]),)
            raise

    def _worded(self, text: str) -> str:
        text = re.sub(r" array#[0-9a-f]{32}", " array", text)
        if text.startswith('"psf array"'):
            text = re.sub(r"set it in Fiji's .*? a copy", "give psf_spacing=", text)
        if "(PSF: not stated" in text and self._lent:
            text += " Give psf_spacing= to be sure."
        for name in self._given.keys() & self._keywords.keys():
            flag = self._keywords[name].flag
            if "-" in flag:
                text = re.sub(rf"(?<![\w/.\"-]){flag}(?= must|:)", name, text)
            if name != name_of(flag):
                text = text.replace(f"{name_of(flag)}=", f"{name}=")
        return text

    def _keyword(self, name: str) -> Keyword:
        if name in self._keywords:
            return self._keywords[name]
        meant = difflib.get_close_matches(_OTHER_NAMES.get(name, name), self._keywords, 1)
        hint = f" Did you mean {meant[0]!r}?" if meant else ""
        function = self._command.replace(" ", ".")
        raise TypeError(f"limpid.{function}() has no keyword {name!r}.{hint}")

    def _flags_of(self, keyword: Keyword, value: Any) -> Flags:
        if keyword.form is Form.CHANNELS:
            return self._flags_of_channels(keyword, value)
        if keyword.form is Form.RECIPE and isinstance(value, Record | Mapping):
            if not (recipe := value.recipe if isinstance(value, Record) else value):
                raise ValueError("recipe= is empty. Only a whole, unchanged result has one.")
            self._recipe = to_json(recipe)
            return []
        if keyword.form is Form.IMAGE:
            several = keyword.name == "psf" and isinstance(value, list | tuple) and len(value) > 0
            texts = [self._file_text(each, keyword) for each in (value if several else [value])]
        else:
            texts = texts_of(keyword, value)
        return [(keyword.flag, os.fsencode(text)) for text in texts]

    def _file_text(self, image: Any, keyword: Keyword) -> str:
        if keyword.name == "psf" and isinstance(image, Stack | str | os.PathLike):
            if self._psf_spacing is not None:
                raise ValueError("psf_spacing= is for a PSF that is given as an array.")
            if isinstance(image, str) and image == "model":
                return image
        return str(self.path_for(image, keyword.name))

    def _flags_of_channels(self, keyword: Keyword, channels: Any) -> Flags:
        if not isinstance(channels, Mapping) or not all(
            isinstance(own, Mapping) for own in channels.values()
        ):
            raise ValueError(f"{keyword.name}= takes a {keyword.hint}.")
        flags: Flags = []
        for number, own in channels.items():
            settings = [
                (self._keyword(name), value) for name, value in own.items() if value is not None
            ]
            for setting, _ in settings:
                if setting.flag not in _core.channel_flags():
                    raise ValueError(
                        f"{setting.name}= does not go into {keyword.name}=. Give it to the "
                        "function, as a list if it differs by channel."
                    )
            if settings:
                flags.append((keyword.flag, str(number).encode()))
                flags += (flag for each in settings for flag in self._flags_of(*each))
        return flags

    def _sides_of_psf(self, spacing: Sequence[float | None]) -> dict[str, float]:
        try:
            given = zip("zyx", spacing, strict=True)
            sides = {axis: float(side) for axis, side in given if side is not None}
        except (TypeError, ValueError):
            sides = {}
        if not sides or not all(0 < side < 100 for side in sides.values()):
            raise ValueError(f"psf_spacing= takes (z, y, x) in micrometres, not {spacing!r}.")
        return sides

    def _checked_request(self) -> _core.Request:
        try:
            return self._request()
        except ValueError as error:
            message = self._worded(str(error))
        # A step's settings have other names than their flags.
        if not any(re.search(rf"\b{name}\b", message) for name in self._flags):
            blamed = [f"{name}=" for name in self._flags if self._failure(name) != message]
            message = f"{', '.join(blamed)}: {message}" if blamed else message
        raise ValueError(message)

    def _request(self, without: str = "") -> _core.Request:
        recipe = None if without == "recipe" else self._recipe
        return _core.Request(self._command, self.flags(without), recipe)

    def _failure(self, without: str) -> str | None:
        try:
            self._request(without)
        except ValueError as error:
            return self._worded(str(error))
        return None


def _held(
    image: Any, axes: str | None, keyword: str, metadata: dict[str, Any] | None = None
) -> Held:
    if not isinstance(image, Stack):
        return hold(image, axes, keyword, metadata)
    if axes is not None and axes.upper() != image.axes:
        raise ValueError(
            f"The stack's axes are {image.axes}. To name them anew, give axes= to limpid.open()."
        )
    return Held(image._source, image.axes, image.record)


def with_axes(keywords: Mapping[str, Any], image: Image, axes: str | None) -> dict[str, Any]:
    """For a path they are an option of its reading."""
    return {**keywords, "axes": axes if isinstance(image, str | os.PathLike) else None}
