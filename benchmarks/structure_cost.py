"""What the summary costs a night: python -m benchmarks.structure_cost DATA"""

import json
import sys
import time
from pathlib import Path
from statistics import fmean

from benchmarks.structure_sites import samples, visited
from crawler.core.site import Site


def main(data: Path) -> None:
    start = time.process_time()
    from structure.summary import summarise

    print(f"Import: {time.process_time() - start:.3f} s of CPU")

    def cost(site: Site) -> float:
        start = time.process_time()
        summarise(site)
        return 1000 * (time.process_time() - start)

    def visits(*names: str) -> list[Site]:
        return [site for name in names for one in samples(data / f"{name}.jsonl.gz") if (site := visited(one)).pages]

    small = visits("sites")
    for name, sites in {
        "small sites": small,
        "of them with ten pages": [site for site in small if len(site.pages) == 10],
        "large sites": visits("hierarchies", "business-hierarchies"),
    }.items():
        sizes = [len(json.dumps(summarise(site), ensure_ascii=False, separators=(",", ":")).encode()) for site in sites]
        print(
            f"{len(sites)} {name}, with {fmean(len(site.pages) for site in sites):.1f} pages and "
            f"{fmean(sum(len(page.links) for page in site.pages) for site in sites):.0f} links each: "
            f"{fmean(min(cost(site) for _ in range(10)) for site in sites):.2f} ms a site; "
            f"{fmean(sizes):,.0f} bytes, and at most {max(sizes):,}"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
