"""Runs clang-tidy on every file of a build, except those that have passed with the same inputs before.

A file's inputs are its command, the contents of all that it includes, the settings and clang-tidy's version.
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
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@functools.cache
def hash_of(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def included_files(programs: Path, database: Path) -> dict[str, list[str]]:
    """Maps each source to the files that it reads. A source that cannot be preprocessed is left out."""
    scan = [str(programs / "clang-scan-deps"), f"--compilation-database={database}"]
    rules = subprocess.run(scan, capture_output=True, text=True, check=False).stdout
    lists = (shlex.split(rule.partition(": ")[2]) for rule in rules.replace("\\\n", " ").splitlines())
    return {files[0]: files for files in lists if files}


def key_of(command: str, files: list[str], version: str) -> str:
    settings = [str(folder / ".clang-tidy") for folder in Path(files[0]).parents if (folder / ".clang-tidy").is_file()]
    inputs = [version, command, *(f"{path} {hash_of(path)}" for path in files + settings)]
    return hashlib.sha256("\n".join(inputs).replace(str(ROOT), "").encode()).hexdigest()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder with compile_commands.json")
    parser.add_argument("only", nargs="*", type=Path, help="check only these files and folders")
    parser.add_argument("--programs", type=Path, required=True, help="the folder with clang-tidy and clang-scan-deps")
    parser.add_argument("--passed", type=Path, required=True, help="where to note what has passed")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()

    tidy = str(options.programs / "clang-tidy")
    version = re.findall(r"version \S+", subprocess.check_output([tidy, "--version"], text=True))[0]
    database = options.build / "compile_commands.json"
    includes = included_files(options.programs, database)
    options.passed.mkdir(parents=True, exist_ok=True)

    def passes(entry: dict[str, str]) -> bool:
        source = entry["file"]
        note = options.passed / key_of(entry["command"], includes[source], version) if source in includes else None
        if note and note.exists():
            return True
        check = [tidy, "--quiet", "-p", str(options.build), source]
        result = subprocess.run(check, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            print(f"{os.path.relpath(source, ROOT)} fails clang-tidy:\n{result.stdout or result.stderr}", flush=True)
        elif note:
            note.touch()
        return result.returncode == 0

    wanted = [path.resolve() for path in options.only] or [ROOT]
    entries = [e for e in json.loads(database.read_text()) if any(map(Path(e["file"]).is_relative_to, wanted))]
    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(passes, entries))
    print(f"clang-tidy: {sum(results)} of {len(results)} files pass", file=sys.stderr)
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
