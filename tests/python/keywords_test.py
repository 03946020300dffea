import inspect
import os
import re
import subprocess
import warnings

import limpid
import numpy as np
import pytest
import scenes

FUNCTIONS = {
    "deconvolve": limpid.deconvolve,
    "denoise": limpid.denoise,
    "deskew": limpid.deskew,
    "transform": limpid.transform,
    "register": limpid.register,
    "psf generate": limpid.psf.generate,
    "psf extract": limpid.psf.extract,
    "psf fit": limpid.psf.fit,
}
ONLY_FOR_PROGRAMS = set(
    "help output overwrite compress uint16 quiet json dry_run "
    "slurm sbatch sbatch_finish slurm_tasks no_wait".split()
)


@pytest.mark.parametrize("command", FUNCTIONS)
def test_every_flag_is_a_keyword_with_help(command):
    text = subprocess.check_output([os.environ["LIMPID"], *command.split(), "--help"], text=True)
    flags = re.findall(r"^ {2}(?:-\w,)? {1,8}--([\w-]+)", text, re.MULTILINE)
    names = {flag.replace("-", "_").replace("voxel_size", "spacing") for flag in flags}
    function = FUNCTIONS[command]
    assert len(names) > 8
    assert names - ONLY_FOR_PROGRAMS <= set(inspect.signature(function).parameters)
    assert all(f"\n{name} : " in function.__doc__ for name in names - ONLY_FOR_PROGRAMS - {"like"})
    assert "--" not in function.__doc__.replace("--------", "")


@pytest.mark.parametrize(
    "bad", [-1e300, float("nan"), object(), []], ids=["range", "nan", "type", "empty"]
)
def test_an_error_names_its_keyword(image, psf, bad):
    names = set(inspect.signature(limpid.deconvolve).parameters) - {"image", "progress"}
    unnamed = {}
    for name in sorted(names - ({"before", "after"} if bad == [] else set())):
        try:
            limpid.deconvolve(
                image, **{"psf": psf, "iterations": 1, "spacing": scenes.SPACING, name: bad}
            )
            unnamed[name] = "no error"
        except (ValueError, TypeError) as error:
            if not re.search(rf"\b{name}\b", str(error)) or "--" in str(error):
                unnamed[name] = str(error)
    assert unnamed == {}


@pytest.mark.parametrize(
    ("keywords", "error", "words"),
    [
        ({"iteration": 3}, TypeError, "Did you mean 'iterations'"),
        ({"voxel_size": (1, 1, 1)}, TypeError, "Did you mean 'spacing'"),
        ({"spacing": "0.1,0.1,0.3"}, ValueError, r"spacing= takes \(z, y, x\)"),
        ({"spacing": (250, 100, 100)}, ValueError, "spacing"),
        ({"iterations": 2.5}, ValueError, "iterations= takes a whole number"),
        ({"iterations": True}, ValueError, "iterations="),
        ({"psf_as_is": "false"}, ValueError, "psf_as_is= takes bool"),
        ({"for_channel": {0: {"tv": 1}}}, ValueError, "for_channel"),
        ({"for_channel": {1: {"gaussian": (1, 1, 1)}}}, ValueError, "gaussian= does not go into"),
        ({"series": 2}, ValueError, "limpid.open"),
        ({"psf": "absent.tif"}, FileNotFoundError, "absent.tif"),
        ({"psf": None}, ValueError, "na="),
        ({"psf": np.zeros((5, 5, 5))}, RuntimeError, '^"psf array": '),
        ({"device": "cuda:99"}, RuntimeError, "GPU|cuda:99"),
    ],
)
def test_messages(image, psf, keywords, error, words):
    with pytest.raises(error, match=words):
        limpid.deconvolve(image, **{"psf": psf, "iterations": 1, **keywords})


def test_warnings_point_at_the_caller_and_other_notes_are_kept(image, psf):
    with pytest.warns(limpid.LimpidWarning, match="count in voxels") as caught:
        result = limpid.transform(image, np.eye(4), device="cpu")
    assert caught[0].filename == __file__
    assert result.record.notes[0].startswith("Device: CPU")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        sides = {"spacing": scenes.SPACING, "psf_spacing": scenes.SPACING}
        limpid.deconvolve(image, psf, **sides, iterations=5)
    with pytest.warns(limpid.LimpidWarning, match="psf_spacing="):
        limpid.deconvolve(image, psf, spacing=scenes.SPACING, iterations=1)


def test_report(image, psf, tmp_path):
    limpid.deconvolve(image, psf, spacing=scenes.SPACING, iterations=5, report="check.html")
    assert "<img" in (tmp_path / "check.html").read_text()
    with pytest.raises(RuntimeError, match="overwrite="):
        limpid.deconvolve(image, psf, iterations=5, report="check.html")


def test_devices():
    *gpus, cpu = limpid.devices()
    assert cpu.id == "cpu"
    assert bool(cpu.note) != bool(gpus)
