"""The keywords of each function, from the engine's table of options."""

import functools
import inspect
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from . import _core


class Form(Enum):
    """What a keyword takes."""

    SWITCH = auto()
    PLAIN = auto()
    SEVERAL = auto()
    NUMBERS = auto()
    TRIPLE = auto()
    BOX = auto()
    PAIRS = auto()
    IMAGE = auto()
    PATH = auto()
    NAMED = auto()
    STEPS = auto()
    MATRIX = auto()
    OFFSETS = auto()
    RECIPE = auto()
    CHANNELS = auto()


_FORMS_OF_FLAGS = {
    "matrix": Form.MATRIX,
    "chromatic": Form.OFFSETS,
    "recipe": Form.RECIPE,
    "for-channel": Form.CHANNELS,
    "report": Form.PATH,
    "microscope": Form.PATH,
}

_FORMS_OF_HINTS = {
    "X,Y,Z": Form.TRIPLE,
    "X0:": Form.BOX,
    "FILE": Form.IMAGE,
    "N,N": Form.NUMBERS,
    "JSON": Form.STEPS,
    "NAME=": Form.NAMED,
}

_HINTS = {
    Form.SWITCH: "bool",
    Form.TRIPLE: "(z, y, x)",
    Form.BOX: "numpy.s_[z0:z1, y0:y1, x0:x1]",
    Form.IMAGE: "array, Stack or path",
    Form.NUMBERS: "list of numbers",
    Form.NAMED: "dict",
    Form.STEPS: "dict, or a list of them",
    Form.MATRIX: "array in the order z, y, x, or a file in the order x, y, z",
    Form.OFFSETS: "rows that start with z, y, x, or a file in the order x, y, z",
    Form.RECIPE: "path, Record or dict",
    Form.CHANNELS: 'dict, such as {2: {"iterations": 60}}',
}

# The table's own speaks of the order of flags.
_HELP = {
    "for-channel": 'Settings for single channels, from 1. With method="none" one is left alone.'
}


@dataclass(frozen=True)
class Keyword:
    name: str
    flag: str
    form: Form
    hint: str
    help: str


def name_of(flag: str) -> str:
    return "spacing" if flag == "voxel-size" else flag.replace("-", "_")


def _keyword(
    flag: str, offered_as: str, text: str, hint: str, switch: bool, repeats: bool
) -> Keyword:
    form = Form.SWITCH if switch else Form.SEVERAL if repeats else Form.PLAIN
    form = Form.PAIRS if hint.endswith(":WEIGHT") else form
    form = next((f for start, f in _FORMS_OF_HINTS.items() if hint.startswith(start)), form)
    form = _FORMS_OF_FLAGS.get(flag, form)
    hint = f"({hint.replace(':', ', ')})" if form is Form.PAIRS else _HINTS.get(form, hint)
    text = re.sub(r"On unless --\S+ is given", "Default: True", _HELP.get(flag, text))
    text = text.replace(
        "Once, or once for each channel", "One, or a list with one for each channel"
    )
    return Keyword(name_of(offered_as), flag, form, hint.lower(), text)


@functools.cache
def keywords_of(command: str) -> dict[str, Keyword]:
    return {each.name: each for each in (_keyword(*flag) for flag in _core.flags(command))}


def takes_keywords_of[Function: Callable[..., Any]](command: str) -> Callable[[Function], Function]:
    """Puts the keywords into a function's help, and its signature, where editors find them."""

    def describe(function: Function) -> Function:
        signature = inspect.signature(function)
        named = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
        lines = [inspect.cleandoc(function.__doc__ or ""), "", "Keywords", "--------"]
        for keyword in keywords_of(command).values():
            lines += [f"{keyword.name} : {keyword.hint}"]
            lines += textwrap.wrap(
                keyword.help, 88, initial_indent="    ", subsequent_indent="    "
            )
            if keyword.name not in signature.parameters:
                only_by_name = inspect.Parameter.KEYWORD_ONLY
                named.append(inspect.Parameter(keyword.name, only_by_name, default=None))
        function.__doc__ = "\n".join(lines)
        function.__signature__ = signature.replace(parameters=named)  # type: ignore[attr-defined]
        return function

    return describe
