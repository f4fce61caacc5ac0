"""What classifying costs a night: python -m benchmarks.accuracy_cost DATA"""

import resource
import sys
import time
from pathlib import Path
from statistics import fmean

from classify.classifier import SiteClassifier


def main(data: Path) -> None:
    classifier = SiteClassifier.load()
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print(f"Start, imports included: {time.process_time():.2f} s of CPU, {memory} MB")

    from training.sources import sample_sites

    sites = [sample.example.site for sample in sample_sites(data, own_names=True)]
    for title in ("New words", "Every word seen before"):
        costs = []
        for site in sites:
            start = time.process_time()
            classifier.classify(site)
            costs.append(1000 * (time.process_time() - start))
        large = [(cost, len(site.pages)) for cost, site in zip(costs, sites, strict=True) if len(site.pages) >= 6]
        print(
            f"{title}: {fmean(costs):.1f} ms a site; {fmean(cost for cost, _ in large):.1f} ms for the {len(large)} "
            f"largest, of {fmean(pages for _, pages in large):.1f} pages"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
