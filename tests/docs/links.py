"""Checks that each relative link leads to a file and a heading, and that the README leads to every page."""

import sys
from collections.abc import Iterator
from pathlib import Path

from markdown import CHECKOUT, anchors_of, links_of


def destinations_of(page: Path) -> Iterator[tuple[Path, str]]:
    for link in links_of(page.read_text()):
        if "://" not in link:
            name, _, anchor = link.partition("#")
            yield (page.parent / name).resolve() if name else page, anchor


def broken_links_of(page: Path) -> Iterator[str]:
    for file, anchor in destinations_of(page):
        if not file.exists():
            yield f"{page}: there is no {file}"
        elif anchor and anchor not in anchors_of(file.read_text()):
            yield f"{page}: {file.name} has no heading #{anchor}"


def problems() -> Iterator[str]:
    readme = CHECKOUT / "README.md"
    for page in [readme, *(page for top in ("docs", "examples", "tests") for page in (CHECKOUT / top).rglob("*.md"))]:
        yield from broken_links_of(page)
    for page in set(CHECKOUT.glob("docs/*.md")) - {file for file, _ in destinations_of(readme)}:
        yield f"{readme}: it does not lead to {page.name}"


if __name__ == "__main__":
    sys.exit("\n".join(problems()) or None)
