"""The Python names that programs may rely on in every later release. All other modules are internal."""

import html
import json
import os
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from classify import classifier
from crawler.core.errors import CensusError, InputError
from crawler.core.site import Site
from crawler.core.status import Reason
from crawler.core.web import Response
from crawler.parsing.page import PageReader
from crawler.parsing.prose import MAX_CHARACTERS
from registry.core.json_text import json_line
from registry.formats.lists import domain_of
from registry.store import Store, records

__all__ = ["CensusError", "Classifier", "InputError", "read_record", "read_records"]

_Path = str | os.PathLike[str]


def read_records(db: _Path) -> Iterator[dict[str, Any]]:
    """Each current record as `export` writes it, in order of domain, as a stream."""
    with Store.open(os.fspath(db)) as store, store.read() as connection:
        for record in records.read_records(connection):
            yield _as_exported(record.as_dict())


def read_record(db: _Path, name: str) -> dict[str, Any] | None:
    """The record of a name or URL, or None if the store has none."""
    with Store.open(os.fspath(db)) as store, store.read() as connection:
        record = records.read_record(connection, domain_of(name))
    return _as_exported(record.as_dict()) if record else None


class Classifier:
    """Both classifiers, as `--model` and `--dictionaries` choose them. Make one for each thread, and keep it."""

    def __init__(self, *, model: _Path | None = None, dictionaries: _Path | None = None) -> None:
        folder = Path(dictionaries) if dictionaries else None
        self._classifier = classifier.SiteClassifier.load(Path(model) if model else None, folder)
        self._reader = PageReader(folder)

    def classify(self, text: str, *, title: str = "", domain: str | None = None) -> dict[str, Any]:
        """The record's fields from `category` to `taxonomies`, and `version`, for a site of this one page of text."""
        domain = domain_of(domain) if domain else ""
        lines = html.escape(text[:MAX_CHARACTERS]).splitlines()
        body = f"<title>{html.escape(title[:MAX_CHARACTERS])}</title>" + "".join(f"<p>{line}</p>" for line in lines)
        url, headers = f"http://{domain or 'text.invalid'}/", (("content-type", "text/html; charset=utf-8"),)
        page = self._reader.read(Response(url, 200, headers, body.encode(errors="replace")))
        answer = asdict(self._classifier.classify(Site(domain, Reason.READ, (page,))))
        return _as_exported({**answer, "taxonomies": answer["taxonomies"] or None, "version": self._classifier.version})


def _as_exported(fields: dict[str, Any]) -> dict[str, Any]:
    exported: dict[str, Any] = json.loads(json_line(fields))
    return exported
