"""Runs the commands that one page shows, in order and in one shell: commands.py BUILD-TREE PAGE.

They start in a scratch folder that has a copy of the examples, and whatever pages.py prepares for that page. Each must
succeed, unless it ends in a comment such as `# exits with 86`. Where a `console` block shows output, both streams
together must match it: there `...` stands for anything, and addresses and the hashes of candidates may differ.

A command that pages.py exempts does not run, but its calls of drywave still go through the option parser.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from markdown import CHECKOUT, Block, blocks_of, code_spans_of
from pages import NOT_RUN, PREPARE

OTHER_LANGUAGES = {"c", "cmake", "cpp", "json", "python", "text", "toml", "yaml"}
SAME_ANYWAY = re.compile(r"0x[0-9a-f]{4,}|(?<=-)[0-9a-f]{8}\b")


@dataclass
class Command:
    line: int
    text: str
    shown: str = ""

    def status(self) -> int:
        found = re.search(r"# exits with (\d+)", self.text)
        return int(found[1]) if found else 0


def language_of(block: Block) -> str:
    """A block that names none is taken for commands if it starts like one."""
    first = next(iter(block.text.split()), "")
    is_program = first == "drywave" or first.startswith(("./", "build/")) or shutil.which(first)
    return block.language or ("console" if first == "$" else "sh" if is_program else "text")


def commands_of(block: Block) -> list[Command]:
    is_console = language_of(block) == "console"
    commands: list[Command] = []
    for number, line in enumerate(block.text.splitlines(), block.line):
        if commands and (commands[-1].text.endswith("\\") or not is_console and re.match(r"\s|done\b|$", line)):
            commands[-1].text += "\n" + line
        elif commands and is_console and not line.startswith("$ "):
            commands[-1].shown += line + "\n"
        else:
            commands.append(Command(number, line.removeprefix("$ ")))
    return commands


def matches(shown: str, output: str) -> bool:
    def plain(text: str) -> str:
        return SAME_ANYWAY.sub("#", text).strip("\n") + "\n"

    pattern = "".join(
        r"(?:.*\n)*" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
        for line in plain(shown).splitlines()
    )
    return re.fullmatch(pattern, plain(output)) is not None


def calls_of_drywave(command: str) -> Iterator[list[str]]:
    """Their arguments. One may stand in quotes, for another program to start."""
    lexer = shlex.shlex(command.replace("\\\n", " "), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words = [*lexer, ";"]
    for i, word in enumerate(words):
        rest = words[i + 1 :]
        if word.startswith("drywave "):
            yield from calls_of_drywave(word)
        elif re.search(r"(^|/)drywave$", word) and rest[0].isalpha() or [word, *rest[:1]] == ["./dev", "run"]:
            yield rest[: next(n for n, each in enumerate(rest) if not each.strip(lexer.punctuation_chars))]


class Reader:
    """Follows a page as its reader would, and yields what goes wrong."""

    def __init__(self, tree: Path, scratch: Path) -> None:
        self.tree, self.scratch, self.home = tree, scratch, scratch / "home"
        shutil.copytree(CHECKOUT / "examples", self.home / "examples")
        users_own = ("DRYWAVE_", "XDG_", "ROCM_PATH", "HIP_PATH")
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(users_own)} | {
            "HOME": str(self.home),
            "PATH": f"{tree}/bin:{os.environ['PATH']}",
            "DRYWAVE_CACHE_DIR": str(tree / "tests/docs/cache"),
            "CHECKOUT": str(CHECKOUT),
            "TREE": str(tree),
            "BLOCKS": str(scratch),
        }

    def follow(self, page: str, preparation: str, exemptions: dict[str, str]) -> Iterator[str]:
        commands: list[Command] = []
        for block in reversed(blocks_of(page)):
            (self.scratch / f"first.{block.language}").write_text(block.text)
            if language_of(block) in ("sh", "console"):
                commands[:0] = commands_of(block)
            elif language_of(block) not in OTHER_LANGUAGES:
                yield f"line {block.line}: is '{block.language}' a language of commands? Those are 'sh' and 'console'"

        for start, reason in exemptions.items():
            exempt = [command for command in commands if command.text.startswith(start)]
            if not exempt:
                yield f"pages.py exempts '{start}', which the page does not show"
            for command in exempt:
                print(f"NOT RUN, as it {reason}: {command.text}")
                commands.remove(command)
                yield from (f"line {command.line}: {complaint}" for complaint in self.parse(command.text))
        yield from self.run(commands, preparation)

        # In a sentence, a command may be incomplete or have placeholders.
        for span in code_spans_of(page):
            if span.startswith("drywave ") and not span.startswith("drywave toolchain, "):
                complaints = self.parse(span)
                yield from (each for each in complaints if re.search(r"unknown (option|command) '[-a-z ]+'", each))

    def parse(self, command: str) -> Iterator[str]:
        for arguments in calls_of_drywave(command):
            # Any target will do for the shell variable of a loop.
            filled = ["gfx942" if argument == "$target" else argument for argument in arguments]
            result = subprocess.run(
                [self.tree / "tests/parse_only", *filled], env=self.environment, cwd=self.home, capture_output=True
            )
            if result.returncode != 0:
                yield f"drywave {shlex.join(arguments)}: {result.stderr.decode().strip()}"

    def run(self, commands: list[Command], preparation: str) -> Iterator[str]:
        script = f'set -e -o pipefail\nsource "$CHECKOUT/tests/docs/given.sh"\n{preparation}\nset +e\n'
        for i, command in enumerate(commands):
            script += f'{{ {command.text}\n}} >"$BLOCKS/{i}.output" 2>&1; echo $? >"$BLOCKS/{i}.status"\n'
        subprocess.run(["bash", "-c", script], env=self.environment, cwd=self.home, stdin=subprocess.DEVNULL)

        for i, command in enumerate(commands):
            if not (self.scratch / f"{i}.status").exists():
                yield f"line {command.line}: the shell ended before it had run: {command.text}"
                return
            status = int((self.scratch / f"{i}.status").read_text())
            output = (self.scratch / f"{i}.output").read_text(errors="replace")
            print(f"ran{' and compared' if command.shown else ''}: {command.text}")
            if status != command.status():
                yield f"line {command.line}: {command.text}\nexits with {status}, after printing:\n{output}"
            elif command.shown and not matches(command.shown, output):
                yield f"line {command.line}: {command.text}\nis shown to print:\n{command.shown}but prints:\n{output}"


def problems_of(page: str, tree: Path, preparation: str, exemptions: dict[str, str]) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        return list(Reader(tree.resolve(), Path(scratch)).follow(page, preparation, exemptions))


if __name__ == "__main__":
    _, tree, name = sys.argv
    problems = problems_of((CHECKOUT / name).read_text(), Path(tree), PREPARE.get(name, ""), NOT_RUN.get(name, {}))
    sys.exit("\n".join(f"{name}: {problem}" for problem in problems) or None)
