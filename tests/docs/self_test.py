"""Shows that the tests of the manual fail on each kind of mistake: self_test.py BUILD-TREE."""

import sys
import tempfile
import unittest
from pathlib import Path

from commands import problems_of
from links import broken_links_of

TREE = Path(sys.argv.pop())


class Mistakes(unittest.TestCase):
    def problems(self, language: str, text: str, *exempt: str) -> str:
        page = f"Some prose.\n\n```{language}\n{text}\n```\n"
        return "\n".join(problems_of(page, TREE, "", dict.fromkeys(exempt, "is a sample")))

    def test_a_command_must_end_as_the_page_says(self) -> None:
        self.assertIn("line 5: false\nexits with 1", self.problems("sh", "true\nfalse\ntrue"))
        self.assertIn("exits with 1", self.problems("sh", "false | cat"))
        self.assertIn("exits with 0", self.problems("sh", "true  # exits with 86"))
        self.assertIn("the shell ended", self.problems("sh", "exit"))
        self.assertEqual("", self.problems("sh", "for a in 1; do\n  b=$a\ndone\ntest $b = \\\n2  # exits with 1"))

    def test_output_must_be_as_shown(self) -> None:
        self.assertIn("but prints", self.problems("console", "$ seq 3\n1\n2"))
        self.assertIn("but prints", self.problems("console", "$ seq 3\n...\n4"))
        self.assertEqual("", self.problems("console", "$ seq 13\n1\n...\n...3\n$ echo at 0x7f00 >&2\nat 0x1234"))

    def test_no_block_escapes(self) -> None:
        self.assertIn("exits with 2", self.problems("", "drywave nonsense"))
        self.assertIn("'bash'", self.problems("bash", "true"))
        self.assertIn("does not show", self.problems("sh", "true", "false"))

    def test_what_does_not_run_is_parsed(self) -> None:
        self.assertEqual("", self.problems("sh", "drywave run absent.hip | absent --option", "drywave"))
        for command in ("bin/drywave run --ach a", "./dev run --ach a", "sbatch --wrap 'drywave run --ach a'"):
            self.assertIn("unknown option '--ach'", self.problems("sh", command, command))
        self.assertIn("unknown option", "".join(problems_of("Use `drywave run --ach A`.", TREE, "", {})))

    def test_links_must_resolve(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            page = Path(folder, "page.md")
            page.write_text("## `drywave run`, again\n[a](#drywave-run-again) [b](page.md#other) [c](absent.md)\n")
            self.assertRegex("\n".join(broken_links_of(page)), r"\A.*no heading #other\n.*absent.md\Z")


if __name__ == "__main__":
    unittest.main(buffer=True)
