"""The default method beside the paper's: python -m benchmarks.structure_quality FILE...

A file holds sites with a known hierarchy. The name `layouts` stands for the made-up sites of the tests, and needs
PYTHONPATH=tests. Exit status 1 means that the default's mean on some file is under its floor.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from benchmarks.structure_scores import Scores, found_edges, score, score_edges
from benchmarks.structure_sites import Sample, samples, visited
from structure.analysis import analyse
from structure.crawling.sampler import Sampler
from structure.sitemap.walks import WalkSettings

FLOORS = {"edges": 0.80, "top levels": 0.75, "templates": 0.80}
WALKS = {"contiguous": WalkSettings(), "normal": WalkSettings(contiguous=False)}


def _layouts() -> Iterator[Sample]:
    from support.layouts.scoring import LAYOUTS

    for layout in LAYOUTS:
        made = layout()
        yield {
            "id": layout.__name__,
            "truth_from": "its making",
            "pages": made.pages,
            "edges": [(parent, child) for child, parent in made.parents.items()],
            "templates": {item.url: item.kind for item in made.items},
            "fields": made.fields,
        }


def _scores(sample: Sample) -> Scores:
    sampler = Sampler()
    site = visited(sample, frontier=sampler, max_pages=1000, deep=True)
    scores = score(sample, analyse(site, asked=sampler.asked, skipped=sampler.skipped))
    for name, walks in WALKS.items():
        edges = found_edges(sample, analyse(site, walks=walks, asked=sampler.asked, skipped=sampler.skipped))
        scores |= {f"{name}: {figure}": value for figure, value in score_edges(sample, edges).items()}
    return scores


def report(name: str) -> bool:
    rows = {sample["id"]: _scores(sample) for sample in (_layouts() if name == "layouts" else samples(Path(name)))}
    columns = {key: [v for row in rows.values() if (v := row[key]) is not None] for key in next(iter(rows.values()))}
    means = {key: fmean(values) if values else None for key, values in columns.items()}
    print(f"| {Path(name).name} | {' | '.join(columns)} |")
    for site, row in {**rows, "mean": means}.items():
        print(f"| {site} | {' | '.join('' if value is None else f'{value:.3f}' for value in row.values())} |")
    return all((mean := means[key]) is None or mean >= floor for key, floor in FLOORS.items())


if __name__ == "__main__":
    sys.exit(0 in [report(name) for name in sys.argv[1:]])
