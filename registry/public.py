"""The Python names that programs may rely on in every later release. All other modules are internal."""

import asyncio
import gc
import html as markup
import ipaddress
import json
import os
import re
from collections.abc import Coroutine, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from classify.classifier import SiteClassifier
from crawler.core.errors import CensusError, InputError
from crawler.core.settings import CrawlSettings
from crawler.core.site import Site
from crawler.core.status import Reason
from crawler.core.urls import resolve
from crawler.core.web import Response
from crawler.http.client import MAX_BODY_BYTES
from crawler.parsing.walk.vocabulary import MAX_CHARACTERS
from registry.core.json_text import json_line
from registry.core.record import Record, same_named
from registry.core.settings import Settings
from registry.engine.analysis import analyse
from registry.engine.held_page import HeldPageVisitor
from registry.engine.pipeline import live_pipeline
from registry.formats.lists import domain_of
from registry.store import Store, records

__all__ = ["CensusError", "Classifier", "InputError", "read_record", "read_records", "record_from_html", "visit"]

_T = TypeVar("_T")
_UTF_8_HTML = (("content-type", "text/html; charset=utf-8"),)
_HTML = re.compile(
    r"\A[\s\ufeff]*+<(?:!doctype html|html|head|body|meta|title)[\s>]|</(?:html|body|div|p|h[1-6]|li|td|a|span|title)>",
    re.IGNORECASE,
)
_Path = str | os.PathLike[str]


def read_records(db: _Path) -> Iterator[dict[str, Any]]:
    """Each current record as `export` writes it, in order of domain, as a stream.

    No transaction stays open while the caller works, so a running night's later answers may be among them.
    """
    with Store.open(os.fspath(db)) as store:
        last = ""
        while True:
            with store.read() as connection:
                page = records.read_page(connection, after=last)
            if not page:
                return
            yield from (_as_exported(record.as_dict()) for record in page)
            last = page[-1].domain


def read_record(db: _Path, name: str) -> dict[str, Any] | None:
    """The record of a name or URL, or None if the store has none."""
    with Store.open(os.fspath(db)) as store, store.read() as connection:
        record = records.read_record(connection, domain_of(name))
    return _as_exported(record.as_dict()) if record else None


class Classifier:
    """Both classifiers, as `--model` and `--dictionaries` choose them. Make one for each thread, and keep it."""

    def __init__(self, *, model: _Path | None = None, dictionaries: _Path | None = None) -> None:
        self._classifier = SiteClassifier.load(_path(model), _path(dictionaries))
        self._visitor = HeldPageVisitor(_path(dictionaries))

    def classify(self, text: str, *, title: str = "", domain: str | None = None) -> dict[str, Any]:
        """The record's fields from `category` to `taxonomies`, and `version`, for a site of this one page.

        HTML is read as HTML. One that is no working site, such as a parked page, is refused.
        """
        domain = domain_of(domain) if domain else ""
        is_html = _HTML.search(text, 0, MAX_BODY_BYTES) is not None
        body = (
            text if is_html else "".join(f"<p>{line}</p>" for line in markup.escape(text[:MAX_CHARACTERS]).splitlines())
        )
        if title or not is_html:
            body = f"<title>{markup.escape(title[:MAX_CHARACTERS])}</title>{body}"
        page = self._visitor.reader.read(_response(body, f"http://{domain or 'text.invalid'}/", 200, {}))
        if is_html and page.not_a_site not in (None, Reason.BLANK):
            raise InputError(f"this HTML is no working site ({page.not_a_site}); `record_from_html` gives its record")
        answer = same_named(self._classifier.classify(Site(domain, Reason.READ, (page,))))
        return _as_exported({**answer, "version": self._classifier.version})


def record_from_html(
    html: str | bytes,
    url: str,
    *,
    status: int = 200,
    headers: Mapping[str, str] | None = None,
    classifier: Classifier | None = None,
) -> dict[str, Any]:
    """The record of a site whose home page at `url`, or at that bare name, is this HTML. Nothing is fetched."""
    domain, using = domain_of(url), classifier or _shipped_classifier()
    if (address := resolve("about:blank", url if "://" in url else f"http://{url}")) is None:
        raise InputError(f"{url[:200]!r} is not a web address")
    site = _run(using._visitor.visit(domain, _response(html, address, status, headers or {})))
    return _as_exported(analyse(site, using._classifier).as_dict())


def visit(
    name: str,
    *,
    contact: str | None = None,
    model: _Path | None = None,
    dictionaries: _Path | None = None,
    opt_out: _Path | None = None,
    signing_key: _Path | None = None,
    signature_agent: str | None = None,
    country: str | None = None,
    nameserver: str | None = None,
    networks: Iterable[str] = (),
    delay: float = CrawlSettings.delay,
    timeout: float = CrawlSettings.timeout,
) -> dict[str, Any]:
    """Visit a name as a night would, and return its record. Each keyword is the option of that name."""
    domain = domain_of(name)
    try:
        allowed = tuple(map(ipaddress.ip_network, [networks] if isinstance(networks, str) else networks))
    except ValueError as error:
        raise InputError(f"networks: {error}") from error
    crawl = CrawlSettings(
        nameserver=nameserver,
        networks=allowed,
        contact=contact,
        delay=delay,
        timeout=timeout,
        opt_out=_path(opt_out),
        dictionaries=_path(dictionaries),
        signing_key=_path(signing_key),
        signature_agent=signature_agent,
        country=country,
    )

    async def visit_once() -> Record:
        async with live_pipeline(Settings(crawl, _path(model), workers=1)) as pipeline:
            return await pipeline.record(domain)

    try:
        return _as_exported(_run(visit_once()).as_dict())
    finally:
        gc.unfreeze()  # The pipeline exempts what is in memory from collection, which suits only a command.


@cache
def _shipped_classifier() -> Classifier:
    return Classifier()


def _path(path: _Path | None) -> Path | None:
    return Path(path) if path else None


def _response(html: str | bytes, url: str, status: int, headers: Mapping[str, str]) -> Response:
    """Text is already decoded, whatever its headers say. Bytes are decoded as a browser would."""
    given = tuple((name.lower(), value) for name, value in headers.items())
    body, known = (html.encode(errors="replace"), _UTF_8_HTML) if isinstance(html, str) else (html, ())
    return Response(url, status, known + given, body[:MAX_BODY_BYTES], truncated=len(body) > MAX_BODY_BYTES)


def _run(work: Coroutine[Any, Any, _T]) -> _T:
    """In a thread, since the caller may have an event loop running, as a notebook does."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, work).result()


def _as_exported(fields: dict[str, Any]) -> dict[str, Any]:
    exported: dict[str, Any] = json.loads(json_line(fields))
    return exported
