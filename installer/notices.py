"""Writes the third-party notices for libraries that come from a conda environment."""

import argparse
import json
import re
import sys
from pathlib import Path

RULE = "=" * 79
GPL_3 = re.compile(r"\s*GNU GENERAL PUBLIC LICENSE\s+Version 3,")
TEXT_IS_WITH = {"libfreetype6": "freetype"}


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


class Package:
    def __init__(self, environment: Path, record: Path) -> None:
        fields = json.loads(read(record))
        self.name = fields["name"]
        self.version = f"{fields['version']}, conda-forge build {fields['build']}"
        self.licence = fields.get("license", "")
        self.files = {environment / file for file in fields["files"]}
        # conda leaves licence texts in its cache, and installs only those of GCC's libraries.
        self.info = Path(fields["extracted_package_dir"]) / "info"

    def licence_files(self) -> list[Path]:
        cached = [file for file in (self.info / "licenses").rglob("*") if file.is_file()]
        return sorted(cached or [file for file in self.files if "licenses" in file.parts])

    def home(self) -> str:
        if not self.info.is_dir():
            sys.exit(f"{self.info} is gone, with the licence. Install the environment anew.")
        return str(json.loads(read(self.info / "about.json")).get("home", "not stated"))

    def notice(self, libraries: list[str], by_name: dict[str, "Package"]) -> str:
        heading = [
            f"{self.name} {self.version}",
            f"Licence: {self.licence}",
            f"Project: {self.home()}",
            "Files:   " + ("\n         ".join(sorted(libraries)) or "compiled into Limpid"),
        ]
        files = by_name[TEXT_IS_WITH.get(self.name, self.name)].licence_files()
        if not files:
            sys.exit(f"{self.name} has no text of its licence. See TEXT_IS_WITH in {__file__}.")
        texts = [f"--- {file.name} ---\n\n{read(file)}" for file in files]
        return "\n".join([RULE, *heading, RULE, "", *texts])


def owner_of(library: Path, packages: list[Package]) -> Package:
    file = library.resolve()
    for package in packages:
        if file in package.files:
            return package
    sys.exit(f"{library} is not from the environment, so its licence is unknown.")


def gpl_3(packages: list[Package]) -> str:
    """The LGPL 3 and GCC's exception are additions to this text, and come without it."""
    for package in packages:
        if "GPL-3" in package.licence:
            for text in map(read, package.licence_files()):
                if GPL_3.match(text):
                    return text
    sys.exit("No package of the environment has the text of the GPL 3.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environment", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("libraries", type=Path, nargs="+")
    parser.add_argument("--package", action="append", default=[], help="one that is compiled in")
    arguments = parser.parse_intermixed_args()

    environment = arguments.environment.resolve()
    records = sorted(environment.glob("conda-meta/*.json"))
    packages = [Package(environment, record) for record in records]
    by_name = {package.name: package for package in packages}
    used: dict[str, list[str]] = {name: [] for name in arguments.package}
    for library in arguments.libraries:
        used.setdefault(owner_of(library, packages).name, []).append(library.name)

    names = sorted(used)
    parts = [
        read(Path(__file__).with_suffix(".txt")),
        "".join(f"  {name:<30}{by_name[name].licence}\n" for name in names),
        *(by_name[name].notice(used[name], by_name) for name in names),
        f"{RULE}\nThe GNU General Public License, version 3\n{RULE}\n\n{gpl_3(packages)}",
    ]
    arguments.output.write_text("\n".join(parts), encoding="utf-8")


if __name__ == "__main__":
    main()
