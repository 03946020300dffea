"""Renames a package's libraries and their symbols.

Other packages in the same Python bring their own HDF5, OpenSSL and C++ library, some of them with
global symbols. Under other names, neither copy can be taken for the other.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

PREFIX = "limpid_"


def symbols_defined_by(library: Path, nm: str) -> set[str]:
    listing = subprocess.check_output([nm, "--dynamic", "--defined-only", library], text=True)
    rows = (line.split() for line in listing.splitlines())
    # Those of kind A name versions.
    return {name.partition("@")[0] for _, kind, name in rows if kind != "A"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("package", type=Path)
    parser.add_argument("--patchelf", required=True)
    parser.add_argument("--nm", required=True)
    arguments = parser.parse_args()

    libraries = sorted(arguments.package.glob("libraries/*"))
    symbols = set().union(*(symbols_defined_by(library, arguments.nm) for library in libraries))
    needed = [
        word for each in libraries for word in ("--replace-needed", each.name, PREFIX + each.name)
    ]
    with tempfile.NamedTemporaryFile("w") as names:
        names.writelines(f"{symbol} {PREFIX}{symbol}\n" for symbol in sorted(symbols))
        names.flush()
        for file in [*arguments.package.glob("*.so"), *libraries]:
            is_library = file in libraries
            edits = [
                ["--rename-dynamic-symbols", names.name],
                needed,
                ["--remove-rpath"],
                ["--force-rpath", "--set-rpath", "$ORIGIN" if is_library else "$ORIGIN/libraries"],
                *([["--set-soname", PREFIX + file.name]] if is_library else []),
            ]
            for edit in edits:
                subprocess.run([arguments.patchelf, *edit, file], check=True)
            if is_library:
                file.rename(file.with_name(PREFIX + file.name))


if __name__ == "__main__":
    main()
