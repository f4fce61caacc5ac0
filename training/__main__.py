"""Rebuild the shipped models: python -m training [DATA] [--output FILE]

Without the folder of public data, it learns from the project's own corpus and word lists, and says what that lacks.
"""

import argparse
import sys
from pathlib import Path

from classify.model import SHIPPED_MODELS, write_models
from crawler.core.errors import InputError
from registry.formats.output import binary_output
from training import sources
from training.build import build


def progress(message: str) -> None:
    print(message, file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="the folder of public data")
    parser.add_argument("--output", type=Path, help="default: replace the shipped models, if no data is lacking")
    options = parser.parse_args(arguments)
    lacking = sources.lacking(options.data)
    for name in lacking:
        progress(f"Lacking {name}: {sources.FILES[name]}")
    if lacking and not options.output:
        parser.error("this model would be weaker than the shipped one; give --output FILE, and use it with --model")
    try:
        with binary_output(options.output or SHIPPED_MODELS) as file:
            classifier = build(options.data, progress).classifier
            write_models(file, classifier.models)
    except InputError as error:
        parser.error(str(error))
    progress(f"Wrote {options.output or SHIPPED_MODELS}, version {classifier.model_version}")


if __name__ == "__main__":
    main()
