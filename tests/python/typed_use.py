"""mypy reads this. Each ignored error must be one, or it complains of the comment."""

from typing import Any, assert_type

import limpid
import numpy as np
from numpy.typing import NDArray


def use(image: NDArray[Any]) -> None:
    psf = limpid.psf.generate(model="confocal", na=1.4, emission=[520, "cy5"], size=(9, 9, 9))
    sharp = limpid.deconvolve(
        image, psf, spacing=(0.2, 0.1, 0.1), tv=0.002, region=np.s_[:4, :4, :4]
    )
    assert_type(sharp, limpid.RecordedArray)
    assert_type(limpid.open("cell.czi", series=2).shape, tuple[int, ...])
    limpid.deconvolve(image, psf, iteration=3)  # type: ignore[call-overload]
    limpid.deskew(image, 30, rotate="yes")  # type: ignore[call-overload]
