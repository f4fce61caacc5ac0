"""Build classify/shipped/nace.json from ISTAT's tables, as the `ateco` package carries them.

python -m training.nace_table ATECO_PACKAGE/data DATA
"""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

from classify.nace import TABLE
from training.sources import rows


def main(istat: Path, data: Path) -> None:
    old = {
        row["orig_label"]: row["nace"]
        for row in rows(data / "text" / "ateco.jsonl.gz")
        if row["scheme"] == "ATECO2022" and row["level"] in ("section", "division")
    }
    mappings = json.loads((istat / "correspondence" / "2025_2022.json").read_text("utf-8"))["mappings"]
    letters = {
        row["orig_label"][:2]: row["nace_rev21"]
        for row in rows(data / "text" / "ateco.jsonl.gz")
        if row["scheme"] == "ATECO2025"
    }
    # Where a new code draws on several old sections, the main one is that which gave it most whole subcategories.
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for row in mappings:
        digits = (row["code_2025"] or "").replace(".", "")
        if len(digits) == 6 and (section := old.get((row["code_2022"] or "")[:2])):
            weight = 100 if row["coverage_2022"] == "TOTALE" else 10
            weight += old.get(digits[:2]) == section
            for code in (letters[digits[:2]], *(digits[:size] for size in range(2, 7))):
                votes[code][section] += weight
    new = {code: "".join(section for section, _ in found.most_common()) for code, found in votes.items()}
    new = {code: found for code, found in new.items() if len(code) <= 2 or new[code[:-1]] != found}
    source = "ISTAT, Corrispondenza bidirezionale ATECO 2025 - ATECO 2022, CC BY 4.0; reduced to sections"
    TABLE.write_text(json.dumps({"source": source, "sections": {"2": old, "2.1": new}}, sort_keys=True) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
