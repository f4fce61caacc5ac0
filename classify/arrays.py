"""Models on disk: a zip of arrays with a JSON header, which numpy can open. Never a pickle."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from crawler.core.errors import InputError

FORMAT = 1
MAX_UNPACKED_BYTES = 1 << 30
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, RuntimeError, MemoryError)
Array = NDArray[Any]
Header = dict[str, Any]


def write(file: BinaryIO, header: Header, content: dict[str, Array]) -> None:
    """The same content gives the same bytes: no entry carries the time."""
    with zipfile.ZipFile(file, "w") as archive:
        text = json.dumps({"format": FORMAT, **header}, indent=1, sort_keys=True)
        archive.writestr(zipfile.ZipInfo("header.json"), text, zipfile.ZIP_DEFLATED)
        for name, array in sorted(content.items()):
            entry = zipfile.ZipInfo(f"{name}.npy")
            # Unpacking the large arrays of vectors and weights would slow every start.
            entry.compress_type = zipfile.ZIP_STORED if array.dtype == np.int8 else zipfile.ZIP_DEFLATED
            with archive.open(entry, "w") as stream:
                np.lib.format.write_array(stream, np.ascontiguousarray(array), allow_pickle=False)


def read(path: Path, newest: int = FORMAT) -> tuple[Header, dict[str, Array]]:
    """A file's header and arrays. A format above `newest` is refused."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{path}: unpacks to more than {MAX_UNPACKED_BYTES >> 20:,} MB")
            header = json.loads(archive.read("header.json"))
            if header["format"] > newest:
                raise InputError(f"{path}: made by a newer release of tld-census; upgrade to use it")
            content = {}
            for name in archive.namelist():
                if name.endswith(".npy"):
                    with archive.open(name) as stream:
                        content[name.removesuffix(".npy")] = np.lib.format.read_array(stream, allow_pickle=False)
            return header, content
    except OSError as error:
        raise InputError(f"{path}: {(error.strerror or 'cannot be read').lower()}") from error
    except _DAMAGE as error:
        raise InputError(f"{path}: not a model, or a damaged one") from error


def digest(header: Header, content: dict[str, Array]) -> str:
    total = hashlib.sha256(json.dumps(header, sort_keys=True).encode())
    for name, array in sorted(content.items()):
        total.update(name.encode() + array.tobytes())
    return total.hexdigest()[:8]


def of_words(words: Iterable[str]) -> Array:
    return np.frombuffer("".join(f"{word}\n" for word in words).encode(), np.uint8)


def to_words(array: Array) -> list[str]:
    return array.tobytes().decode().split("\n")[:-1]
