import os
import subprocess
from pathlib import Path

import pytest
import scenes
import tifffile


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / name))


@pytest.fixture
def image():
    return scenes.spots()


@pytest.fixture
def psf():
    return scenes.gaussian_psf()


@pytest.fixture
def command_line():
    """Runs the program on these arrays, each in NAME.tif, and gives its result."""

    def run(arguments, **arrays):
        for name, array in arrays.items():
            axes = "TZCYX" if array.ndim == 5 else "ZYX"
            tifffile.imwrite(f"{name}.tif", array, imagej=True, metadata={"axes": axes})
        subprocess.run(
            [os.environ["LIMPID"], *arguments.split(), "-qo", "out.tif", "--overwrite"], check=True
        )
        return tifffile.imread("out.tif")

    return run


@pytest.fixture
def shared():
    folder = Path(os.environ.get("LIMPID_SHARED", Path(__file__).parents[3] / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip("There are no public microscope files.")
    return folder
