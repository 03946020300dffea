"""Writes the stubs of the built package in the given folder: its extension's, and its keywords'."""

import sys
from pathlib import Path

from limpid import _core
from limpid._keywords import Form, keywords_of
from nanobind.stubgen import StubGen

TYPES = {
    Form.SWITCH: "bool",
    Form.PLAIN: "float | str",
    Form.SEVERAL: "float | str | Sequence[float | str] | NDArray[Any]",
    Form.NUMBERS: "ArrayLike | StrPath",
    Form.TRIPLE: "Sequence[float | None] | NDArray[Any] | str",
    Form.BOX: "Sequence[slice] | str",
    Form.PAIRS: "tuple[float, float] | Sequence[tuple[float, float]]",
    Form.IMAGE: "Image",
    Form.PATH: "StrPath",
    Form.NAMED: "Mapping[str, float | str]",
    Form.STEPS: "Mapping[str, Any] | Sequence[Mapping[str, Any]] | str",
    Form.MATRIX: "ArrayLike | StrPath",
    Form.OFFSETS: "ArrayLike | StrPath",
    Form.RECIPE: "StrPath | Record | Mapping[str, Any]",
    Form.CHANNELS: "Mapping[int, Mapping[str, Any]]",
}

HEAD = """from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from numpy.typing import ArrayLike, NDArray

from ._call import Image, StrPath
from ._record import Record
"""

# Each with the parameters that its function names itself.
COMMANDS = {
    "deconvolve": {"psf", "axes"},
    "denoise": {"axes"},
    "deskew": {"angle", "axes"},
    "transform": {"matrix", "axes"},
    "register": {"reference", "axes"},
    "open": set(),
    "save": set(),
    "psf generate": {"axes"},
    "psf extract": {"axes"},
    "psf fit": {"axes"},
}


def typed_keywords(command: str) -> str:
    fields = [
        f'    {keyword.name}: {TYPES[keyword.form]} | None\n    """{keyword.help} """\n'
        for keyword in keywords_of(command).values()
        if keyword.name not in COMMANDS[command]
    ]
    return f"\nclass {command.split()[-1].title()}(TypedDict, total=False):\n" + "".join(fields)


def main() -> None:
    package = Path(sys.argv[1])
    extension = StubGen(_core)
    extension.put(_core)
    (package / "_core.pyi").write_text(
        "# mypy: allow-any-generics\n" + extension.get(), encoding="utf-8"
    )
    keywords = HEAD + "".join(map(typed_keywords, COMMANDS))
    (package / "_typed_keywords.pyi").write_text(keywords, encoding="utf-8")


if __name__ == "__main__":
    main()
