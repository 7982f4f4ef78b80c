"""Checks the examples in each command's help against the option parser: help_examples.py BUILD-TREE."""

import re
import subprocess
import sys
from pathlib import Path

from commands import problems_of


def help_of(tree: Path, *words: str) -> str:
    return subprocess.check_output([tree / "bin/drywave", *words, "--help"], text=True)


if __name__ == "__main__":
    tree = Path(sys.argv[1])
    names = re.findall(r"(?m)^  (\w+(?: \w+)?)  ", help_of(tree))
    examples = [line for name in names for line in re.findall(r"(?m)^  (drywave .*\n)", help_of(tree, *name.split()))]
    problems = problems_of(f"```sh\n{''.join(examples)}```\n", tree, "", {"drywave": "names files that stand for any"})
    sys.exit("\n".join(problems) or None)
