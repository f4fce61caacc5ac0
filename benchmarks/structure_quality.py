"""The default method beside the paper's: python -m benchmarks.structure_quality FILE...

A file holds sites with a known hierarchy. The name `layouts` stands for the made-up sites of the tests, and needs
PYTHONPATH=tests. Exit status 1 means that the default's mean on some file is under its floor.
"""

import sys
from pathlib import Path

from benchmarks.structure_scores import Scores, found_edges, print_table, score, score_edges
from benchmarks.structure_sites import Sample, made_up_sites, samples, visited
from structure.analysis import analyse
from structure.crawling.sampler import Sampler
from structure.sitemap.walks import WalkSettings

FLOORS = {"edges": 0.80, "top levels": 0.75, "templates": 0.80}
WALKS = {"contiguous": WalkSettings(), "normal": WalkSettings(contiguous=False)}


def _scores(sample: Sample) -> Scores:
    sampler = Sampler()
    site = visited(sample, frontier=sampler, max_pages=1000, deep=True)
    scores = score(sample, analyse(site, asked=sampler.asked, skipped=sampler.skipped))
    for name, walks in WALKS.items():
        edges = found_edges(sample, analyse(site, walks=walks, asked=sampler.asked, skipped=sampler.skipped))
        scores |= {f"{name}: {figure}": value for figure, value in score_edges(sample, edges).items()}
    return scores


def report(name: str) -> bool:
    rows = {sample["id"]: _scores(sample) for sample in (made_up_sites() if name == "layouts" else samples(Path(name)))}
    means = print_table(Path(name).name, rows)
    return all((mean := means[key]) is None or mean >= floor for key, floor in FLOORS.items())


if __name__ == "__main__":
    sys.exit(0 in [report(name) for name in sys.argv[1:]])
