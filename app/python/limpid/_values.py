"""A keyword's value as the text of its flag. Triples turn from z, y, x to x, y, z here."""

import json
import numbers
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._keywords import Form, Keyword


def texts_of(keyword: Keyword, value: Any) -> list[str]:
    """One for each time that the flag would be given."""
    try:
        texts = _texts(keyword.form, value)
    except (TypeError, ValueError, AttributeError):
        texts = []
    if not texts:
        given = f"{value!r:.80}" if np.size(np.asarray(value, object)) < 20 else "this"
        raise ValueError(f"{keyword.name}= takes {keyword.hint}, not {given}.")
    return texts


def _texts(form: Form, value: Any) -> list[str]:
    is_path = isinstance(value, str | os.PathLike)
    match form:
        case Form.SWITCH:
            return [str(value).lower()] if isinstance(value, bool | np.bool_) else []
        case Form.TRIPLE | Form.BOX | Form.STEPS if isinstance(value, str):
            # Any other text would be read in the command line's order.
            return [value] if value in ("auto", "all", "none") else []
        case Form.PATH | Form.RECIPE | Form.NUMBERS | Form.MATRIX | Form.OFFSETS if is_path:
            return [
                os.path.abspath(value) if form in (Form.MATRIX, Form.OFFSETS) else os.fspath(value)
            ]
        case Form.PLAIN:
            return [_word(value)]
        case Form.SEVERAL:
            return [_word(each) for each in ([value] if np.ndim(value) == 0 else value)]
        case Form.NUMBERS:
            return [",".join(map(_number, value))]
        case Form.TRIPLE:
            z, y, x = ("" if side is None else _number(side) for side in value)
            return [f"{x},{y},{z}"]
        case Form.BOX:
            z, y, x = map(_range, value)
            return [f"{x},{y},{z}"]
        case Form.PAIRS:
            pairs = [value] if np.ndim(value) == 1 else value
            return [f"{_number(shape)}:{_number(weight)}" for shape, weight in pairs]
        case Form.NAMED:
            return [f"{name.replace('_', '-')}={_word(each)}" for name, each in value.items()]
        case Form.STEPS:
            return [to_json(value)]
        case Form.MATRIX:
            return [_matrices(np.asarray(value, float))]
        case Form.OFFSETS:
            return [
                "".join(" ".join(map(_number, [x, y, z, *rest])) + ";" for z, y, x, *rest in value)
            ]
    return []


def to_json(value: Any) -> str:
    def plainly(other: Any) -> Any:
        if isinstance(other, np.ndarray | np.generic):
            return other.tolist()
        return dict(other) if isinstance(other, Mapping) else os.fspath(other)

    return json.dumps(value, default=plainly)


def _word(value: Any) -> str:
    return value if isinstance(value, str) else _number(value)


def _number(value: Any) -> str:
    if not isinstance(value, numbers.Number) and getattr(value, "ndim", None) == 0:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError
    return str(value).removesuffix(".0")


def _range(part: slice) -> str:
    if part.step not in (None, 1):
        raise ValueError
    return f"{_number(part.start or 0)}:{_number(part.stop)}"


def _matrices(given: Any) -> str:
    if given.ndim not in (2, 3) or given.shape[-2:] not in ((3, 4), (4, 4)):
        raise ValueError
    order = [2, 1, 0, 3]
    return to_json(given[..., order[: given.shape[-2]], :][..., order])
