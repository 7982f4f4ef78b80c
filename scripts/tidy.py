"""Runs clang-tidy on every file of a build, except those that have passed with the same inputs before.

Most of the time goes into headers, so the files that a unity build compiles in batches are checked as one text for
each folder. They are pasted together, since some checks ignore what is included.

A text's inputs are its command, the contents of all that it includes, the settings and clang-tidy's version.
Paths count relative to the checkout, so several checkouts share what has passed.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@dataclass
class Unit:
    """What one run of clang-tidy reads."""

    file: Path
    directory: str
    flags: list[str]
    sources: list[Path] = field(default_factory=list)
    origins: list[str] = field(default_factory=list)  # "SOURCE:LINE" for each line of a pasted file

    def paste(self) -> None:
        lines: list[str] = []
        included: set[str] = set()
        for source in self.sources:
            own = source.read_text().removesuffix("\n").split("\n")
            lines += ("" if line in included else line for line in own)
            included.update(line for line in own if line.startswith("#include") and ".inc" not in line)
            self.origins += (f"{source}:{number + 1}" for number in range(len(own)))
        self.file.write_text("\n".join(lines) + "\n")
        self.flags += sorted({f"-iquote{source.parent}" for source in self.sources})

    def with_origins(self, report: str) -> str:
        if not self.origins:
            return report
        return re.sub(rf"{re.escape(str(self.file))}:(\d+)", lambda place: self.origins[int(place[1]) - 1], report)

    def entry(self) -> dict[str, object]:
        return {"directory": self.directory, "file": str(self.file), "arguments": [*self.flags, str(self.file)]}


def units_of(build: Path, scratch: Path) -> list[Unit]:
    units: dict[Path, Unit] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file, arguments = Path(entry["file"]), shlex.split(entry["command"])
        sources = [file]
        if file.parent.name == "Unity":
            sources = [Path(path) for path in re.findall(r'#include "(.*)"', file.read_text())]
            file = scratch / file.parent.parent.with_suffix(".cpp").name
        unit = units.setdefault(file, Unit(file, entry["directory"], [*arguments[: arguments.index("-o")], "-c"]))
        unit.sources += sources
    for unit in units.values():
        if unit.file.parent == scratch:
            unit.paste()
    return list(units.values())


@functools.cache
def hash_of(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def included_files(programs: Path, database: Path) -> dict[str, list[str]]:
    """Maps each source to the files that it reads. A source that cannot be preprocessed is left out."""
    scan = [str(programs / "clang-scan-deps"), f"--compilation-database={database}"]
    rules = subprocess.run(scan, capture_output=True, text=True, check=False).stdout
    lists = (shlex.split(rule.partition(": ")[2]) for rule in rules.replace("\\\n", " ").splitlines())
    return {files[0]: files for files in lists if files}


def key_of(flags: list[str], files: list[str], version: str) -> str:
    inputs = [version, *flags, *(f"{path} {hash_of(path)}" for path in [*files, str(ROOT / ".clang-tidy")])]
    return hashlib.sha256("\n".join(inputs).replace(str(ROOT), "").encode()).hexdigest()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder with compile_commands.json")
    parser.add_argument("only", nargs="*", type=Path, help="check only these folders")
    parser.add_argument("--programs", type=Path, required=True, help="the folder with clang-tidy and clang-scan-deps")
    parser.add_argument("--passed", type=Path, required=True, help="where to note what has passed")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()

    scratch = options.build.resolve() / "tidy"
    for folder in (scratch, options.passed):
        folder.mkdir(parents=True, exist_ok=True)
    wanted = [path.resolve() for path in options.only] or [ROOT]
    units = [
        unit
        for unit in units_of(options.build, scratch)
        if any(source.is_relative_to(path) for source in unit.sources for path in wanted)
    ]
    database = scratch / "compile_commands.json"
    database.write_text(json.dumps([unit.entry() for unit in units]))
    includes = included_files(options.programs, database)
    tidy = str(options.programs / "clang-tidy")
    version = re.findall(r"version \S+", subprocess.check_output([tidy, "--version"], text=True))[0]

    def passes(unit: Unit) -> bool:
        file = str(unit.file)
        note = options.passed / key_of(unit.flags, includes[file], version) if file in includes else None
        if note and note.exists():
            return True
        check = [tidy, "--quiet", f"--config-file={ROOT / '.clang-tidy'}", "-p", str(scratch), file]
        result = subprocess.run(check, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            print(unit.with_origins(result.stdout or result.stderr), flush=True)
        elif note:
            note.touch()
        return result.returncode == 0

    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(passes, units))
    print(f"clang-tidy: {sum(results)} of {len(results)} runs pass", file=sys.stderr)
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
