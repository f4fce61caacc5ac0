"""More real sites with a known hierarchy, from Debian's manuals: python -m benchmarks.structure_manuals ROOT OUT

ROOT holds the packages below, unpacked with `dpkg-deb -x`. Each page's breadcrumb or link up gives its parent, and is
then removed. The home page's table of contents is cut to its first level.
"""

import gzip
import json
import sys
from pathlib import Path
from random import Random
from urllib.parse import urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from benchmarks.structure_sites import Sample, without_index

MANUALS = {
    "tuning": {
        "postgresql-doc-15": "postgresql-doc-15/html",
        "apache2-doc": "apache2-doc/manual/en",
        "libglib2.0-doc": "libglib2.0-doc/gio",
    },
    "held-out": {
        "debian-handbook": "debian-handbook/html/it-IT",
        "python3.11-doc": "python3.11/html",
        "octave-doc": "octave/octave.html",
        "sphinx-doc": "sphinx-doc/html",
    },
}
MAX_PAGES = 200
_UP = "link[rel=up], a[rel=up], a[accesskey=u], a[accesskey=U]"
_TRAIL = "#path a, li.nav-item a"
_HOME_CONTENTS = ".toc a, dl.toc a, .contents a, .shortcontents a, .toctree-wrapper a"


def _target(path: str, node: LexborNode) -> str:
    url = urlsplit(urljoin(path, node.attributes.get("href") or ""))
    return "" if url.netloc else without_index(url.path)


def manual(name: str, folder: Path) -> Sample:
    pages, parents = {}, {}
    for file in sorted(folder.rglob("*.html")):
        path = without_index(f"/{file.relative_to(folder)}")
        if file.is_file() and "/_" not in path:
            tree = LexborHTMLParser(file.read_text(errors="replace"))
            ups = tree.css(_UP) + tree.css(_TRAIL)
            above = [target for node in ups if (target := _target(path, node)) not in ("", path)]
            if path != "/" and (above or tree.css_first("li.nav-item-this")):
                parents[path] = next((target for target in reversed(above) if target != "/"), "/")
            for node in {node.mem_id: node for node in ups}.values():
                node.remove()
            pages[path] = tree
    parents = {child: parent for child, parent in parents.items() if parent in pages}
    _thin(pages, parents)
    for link in pages["/"].css(_HOME_CONTENTS):
        if parents.get(_target("/", link)) != "/":
            link.remove()
    return {
        "id": name,
        "truth_from": "rel=up",
        "pages": {path: tree.html for path, tree in pages.items()},
        "edges": [[parent, child] for child, parent in parents.items()],
    }


def _thin(pages: dict[str, LexborHTMLParser], parents: dict[str, str]) -> None:
    """Drop leaves of the largest families at random."""
    dice = Random(0)
    while len(parents) >= MAX_PAGES:
        inner = set(parents.values())
        families: dict[str, list[str]] = {}
        for child in sorted(parents.keys() - inner):
            families.setdefault(parents[child], []).append(child)
        leaf = dice.choice(max(families.values(), key=lambda family: (len(family), dice.random())))
        del pages[leaf], parents[leaf]


def main(root: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for half, manuals in MANUALS.items():
        with gzip.open(out / f"manuals-{half}.jsonl.gz", "wt", compresslevel=1) as lines:
            for name, folder in manuals.items():
                print(json.dumps(manual(name, root / "usr/share/doc" / folder)), file=lines)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
