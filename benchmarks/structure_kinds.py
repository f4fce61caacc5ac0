"""The kind of site, against the model-labelled site_kinds.csv: python -m benchmarks.structure_kinds DATA"""

import csv
import sys
from collections import Counter
from pathlib import Path

from benchmarks.structure_sites import samples, visited
from crawler.core.site import SiteKind
from structure.summary import summarise

LABELS = Path(__file__).with_name("site_kinds.csv")
FILES = ("sites", "unselected-sites", "hierarchies", "business-hierarchies")


def main(data: Path) -> None:
    with LABELS.open(encoding="utf-8", newline="") as file:
        labels = {row["id"]: row["kind"] for row in csv.DictReader(file)}
    pairs = Counter(
        (labels[sample["id"]], summarise(visited(sample))["kind"])
        for name in FILES
        for sample in samples(data / f"{name}.jsonl.gz")
        if sample["id"] in labels
    )
    print(f"| Labelled, and found | {' | '.join(SiteKind)} |")
    for label in SiteKind:
        print(f"| {label} | {' | '.join(str(pairs[label, found]) for found in SiteKind)} |")
    print(f"Right: {sum(pairs[kind, kind] for kind in SiteKind)} of {pairs.total()}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
