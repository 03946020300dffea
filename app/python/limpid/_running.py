"""Following the engine's work: progress, notes and Ctrl-C."""

import logging
import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable

from . import _core

type Progress = bool | Callable[[float], object] | None

_log = logging.getLogger("limpid")
_PATIENCE = 0.1


class LimpidWarning(UserWarning):
    """The result may mislead unless you act."""


def tell(notes: Iterable[tuple[str, bool]]) -> None:
    for text, is_warning in notes:
        if is_warning:
            warnings.warn(text, LimpidWarning, 2, skip_file_prefixes=(os.path.dirname(__file__),))
        else:
            _log.info("%s", text)


class _Bar:
    """Shows after a second, on standard error."""

    def __init__(self) -> None:
        self.start = time.monotonic()
        self.line = ""

    def __call__(self, fraction: float) -> None:
        if (seconds := time.monotonic() - self.start) > 1:
            self._show(f"Limpid [{'#' * int(30 * fraction):30}] {fraction:4.0%}, {seconds:.0f} s")

    def erase(self) -> None:
        self._show("")

    def _show(self, line: str) -> None:
        if line != self.line:
            print(
                f"\r{line:{len(self.line)}}", end="" if line else "\r", file=sys.stderr, flush=True
            )
            self.line = line


def _is_watched() -> bool:
    on_screen = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return on_screen and threading.current_thread() is threading.main_thread()


def follow(
    start: Callable[[], _core.Task], progress: Progress, worded: Callable[[str], str]
) -> tuple[_core.Stack | None, tuple[str, ...]]:
    """Gives what the task made, and its notes. Whatever is raised meanwhile stops it."""
    bar = _Bar()
    show = progress if callable(progress) else None
    if progress is True or (progress is None and _is_watched()):
        show = bar
    told: list[str] = []
    task = start()
    try:
        ended = False
        while not ended:
            ended = task.wait(_PATIENCE)
            if notes := [(worded(text), warns) for text, warns in task.take_notes()]:
                if any(warns for _, warns in notes):
                    bar.erase()
                told += (text for text, _ in notes)
                tell(notes)
            if show and not ended:
                show(task.fraction())
        made = task.result()
        if show:
            show(1.0)
        return made, tuple(told)
    finally:
        # It reads and writes the caller's arrays.
        task.stop()
        bar.erase()
