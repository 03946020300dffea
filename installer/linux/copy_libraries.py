"""Copies libraries out of a conda environment, without their symbols or the environment's path."""

import argparse
import subprocess
from pathlib import Path


def forget_path(library: Path, environment: Path) -> None:
    """conda writes its path into libraries such as OpenSSL, which would read settings there."""
    path = bytes(environment.resolve())
    nowhere = b"/nonexistent".ljust(len(path), b"_")[: len(path)]
    library.write_bytes(library.read_bytes().replace(path, nowhere))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environment", type=Path)
    parser.add_argument("folder", type=Path, help="takes the place of the environment's lib/")
    parser.add_argument("libraries", type=Path, nargs="+")
    parser.add_argument("--strip", required=True, help="the strip program")
    arguments = parser.parse_args()

    for library in arguments.libraries:
        is_plugin = library.parent.parent.name == "plugins"
        copy = arguments.folder.joinpath(*library.parts[-4 if is_plugin else -1 :])
        copy.parent.mkdir(parents=True, exist_ok=True)
        # NVIDIA lets its library be passed on only as it is.
        if library.name.startswith("libcufft"):
            copy.write_bytes(library.read_bytes())
        else:
            subprocess.run([arguments.strip, "--strip-unneeded", "-o", copy, library], check=True)
            forget_path(copy, arguments.environment)
        copy.chmod(0o644)


if __name__ == "__main__":
    main()
