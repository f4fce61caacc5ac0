"""The shipped word lists, already lemmatised and tabulated, which saves every process most of its start.

The file serves only the very lists that it was made from. `python -m training.lists` writes it again.
"""

from dataclasses import dataclass
from itertools import chain, islice
from typing import BinaryIO

import numpy as np

from classify import arrays
from classify.arrays import Array
from classify.lexicon import SHIPPED

FILE = SHIPPED / "wordlists.npz"
Key = tuple[int, ...]  # The numbers of an entry's lemmas.


@dataclass(frozen=True)
class Compiled:
    version: str  # Of the dictionaries.
    keys: list[Key]
    kinds: dict[tuple[str, str], Array]  # By taxonomy and language: a row for each key, a column for each category.


def write_compiled(file: BinaryIO, compiled: Compiled) -> None:
    content: dict[str, Array] = {
        "lemmas": np.array(list(chain.from_iterable(compiled.keys)), np.int64),
        "lengths": np.array(list(map(len, compiled.keys)), np.uint8),
    }
    for (name, code), table in compiled.kinds.items():
        cells = np.flatnonzero(table).astype(np.int32)
        content |= {f"{name}.{code}.cells": cells, f"{name}.{code}.kinds": table.take(cells)}
    tables = [(name, code, table.shape[1]) for (name, code), table in compiled.kinds.items()]
    arrays.write(file, {"version": compiled.version, "tables": tables}, content)


def read_compiled(version: str) -> Compiled | None:
    """None unless the file was made from this version of the dictionaries."""
    if not FILE.exists():
        return None
    header, content = arrays.read(FILE)
    if header["version"] != version:
        return None
    lemmas = iter(content["lemmas"].tolist())
    keys = [tuple(islice(lemmas, length)) for length in content["lengths"].tolist()]
    kinds = {}
    for name, code, width in header["tables"]:
        kinds[name, code] = table = np.zeros((len(keys), width), np.int8)
        table.put(content[f"{name}.{code}.cells"], content[f"{name}.{code}.kinds"])
    return Compiled(version, keys, kinds)
