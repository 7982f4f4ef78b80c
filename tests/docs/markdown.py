"""The little of Markdown that the tests of the manual need."""

import re
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
FENCED = re.compile(r"^( *)```(.*)\n((?:.*\n)*?) *```$", re.MULTILINE)


@dataclass
class Block:
    language: str
    line: int
    text: str


def blocks_of(page: str) -> list[Block]:
    return [
        Block(found[2], page.count("\n", 0, found.start(3)) + 1, re.sub(f"(?m)^{found[1]}", "", found[3]))
        for found in FENCED.finditer(page)
    ]


def prose_of(page: str) -> str:
    return FENCED.sub("", page)


def code_spans_of(page: str) -> list[str]:
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose_of(page))]


def links_of(page: str) -> list[str]:
    return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]+`", "", prose_of(page)))


def anchors_of(page: str) -> set[str]:
    """As GitHub names headings, where a repeated one gets a number."""
    names = [
        re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        for heading in re.findall(r"(?m)^#+ (.*)", prose_of(page))
    ]
    return {f"{name}-{names[:i].count(name)}" if name in names[:i] else name for i, name in enumerate(names)}
