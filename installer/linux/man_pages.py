"""Writes a man page for each of Limpid's programs and commands from its own --help."""

import argparse
import gzip
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

# Help is a table: a term, indented less than this, and its meaning, indented more.
MEANING_COLUMN = 16


def escape(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq")


def roff(lines: list[str]) -> Iterator[str]:
    for line in lines:
        text = re.sub(r"^(-\w,) +", r"\1 ", line.strip())
        indent = len(line) - len(line.lstrip())
        if not text:
            yield ".PP"
        elif indent == 0 and text.endswith(":"):
            yield f".SH {escape(text[:-1].upper())}"
        elif 0 < indent < MEANING_COLUMN:
            term, *meaning = re.split(r" {2,}", text, maxsplit=1)
            yield from [".TP", f"\\fB{escape(term)}\\fR", *map(escape, meaning)]
        else:
            yield escape(text)


class Writer:
    def __init__(self, programs: Path, folder: Path) -> None:
        self.programs = programs
        self.folder = folder
        self.version = self.ask(["limpid", "--version"]).strip()

    def ask(self, words: list[str]) -> str:
        return subprocess.check_output(words, executable=self.programs / words[0], text=True)

    def write(self, words: list[str]) -> None:
        """The page of this command, and those of the commands under it."""
        name = "-".join(words)
        text = self.ask([*words, "--help"])
        usage = re.search(r"^(?:Usage: )?(\S+ .*\[(?:options|flags)\].*)\n", text, re.I | re.M)
        if usage is None:
            raise SystemExit(f"The help of {name} has no line of usage.")
        about, _, body = text.replace(usage[0], "").strip().partition("\n\n")
        table = text.partition("SUBCOMMANDS:")[2]
        commands = [[*words, command] for command in re.findall(r"^  (\w+)", table, re.M)]
        related = {"limpid", "limpid-gui", *("-".join(command) for command in commands)} - {name}
        page = [
            f'.TH {name.upper()} 1 "" "{self.version}"',
            ".nh\n.ad l",
            f".SH NAME\n{name} \\- {' '.join(about.split())}",
            f".SH SYNOPSIS\n{escape(usage[1])}",
            *([] if body.lstrip("\n")[0].isupper() else [".SH OPTIONS"]),
            *roff(body.strip("\n").splitlines()),
            ".SH SEE ALSO",
            ", ".join(f"\\fB{escape(other)}\\fR(1)" for other in sorted(related)),
        ]
        content = "\n".join([*page, ""]).encode()
        (self.folder / f"{name}.1.gz").write_bytes(gzip.compress(content, mtime=0))
        for command in commands:
            self.write(command)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder of limpid and limpid-gui")
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    writer = Writer(arguments.programs, arguments.folder)
    writer.write(["limpid"])
    writer.write(["limpid-gui"])


if __name__ == "__main__":
    main()
