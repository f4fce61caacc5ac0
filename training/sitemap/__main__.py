"""Rebuild structure/sitemap/weights.json: PYTHONPATH=tests python -m training.sitemap DATA"""

import sys
from pathlib import Path

import msgspec

from structure.sitemap.model import SHIPPED
from training.sitemap.examples import known_sites
from training.sitemap.fitting import fit


def main(data: Path) -> None:
    sites = list(known_sites(data))
    SHIPPED.write_bytes(msgspec.json.format(msgspec.json.encode(fit(sites))) + b"\n")
    print(f"Wrote {SHIPPED.name}, from {len(sites)} sites", file=sys.stderr)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
