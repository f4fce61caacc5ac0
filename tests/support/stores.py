"""Stores with chosen records, made by the code that real nights use, with no network.

run_night(store, [active("rossi.it", "wine"), other("x.it", "for-sale"), "not-reached.it"])
"""

import hashlib
import tempfile
from pathlib import Path

import msgspec
from sqlalchemy import func, select, update

from crawler.core.clock import DAY, seconds_of, stamp
from crawler.core.site import Block, Page, Site
from crawler.core.status import Reason
from registry.audit.drawing import draw_audit
from registry.audit.planning import Goal
from registry.core.job import Job
from registry.core.packing import pack
from registry.core.record import Record
from registry.core.report_request import ReportRequest
from registry.core.settings import NightSettings
from registry.engine.night.finish import finish_night
from registry.engine.night.staging import ListSelection
from registry.engine.night.start import Guards, start_night
from registry.engine.writing.batch_writer import BATCH, BatchWriter
from registry.engine.writing.outcomes import Outcome, save_outcomes
from registry.reports.build import build_report
from registry.reports.figures import Report
from registry.reports.render import render
from registry.store import saving
from registry.store.audits import record_answer
from registry.store.database import upsert
from registry.store.tables.nights import nights
from registry.store.tables.records import labels, records
from registry.store.tables.reports import audit_items
from registry.store.tries import update_tries

VERSION = "model1-words1"
FIRST_NIGHT = seconds_of("2026-03-01T01:00:00Z")
SECTORS = {"wine": "C", "oil": "C", "farmhouse": "I", "restaurant": "I", "agriculture": "A", "breeding": "A"}


def active(domain, category="non-agrifood", *, dictionary=None, svm=None, **fields):
    """A working site's Record. `dictionary` and `svm` are those classifiers' answers, where they differ."""
    dictionary, svm = dictionary or category, svm or category
    url = f"https://{fields.get('redirects_to') or domain}/"
    defaults = {
        "final_url": url,
        "pages": (url,),
        "title": domain.partition(".")[0].title(),
        "language": "it",
        "addresses": ("192.0.2.1",),
        "sector": SECTORS.get(category, "G"),
        "confidence": 0.9,
        "agrifood_score": 0.005 if category == "non-agrifood" else 0.95,
        "agreement": dictionary == svm,
        "verdicts": {
            "dictionary": {"category": dictionary, "confidence": 0.8, "evidence": []},
            "svm": {"category": svm, "confidence": 0.8, "evidence": []},
        },
        "structure": {"sitemap": {"url": url, "title": "Home", "children": []}},
        "version": VERSION,
    }
    return Record(domain, "active", "read", category=category, **(defaults | fields))


def other(domain, reason, **fields):
    """The Record of a name with no working site, such as other("x.it", "for-sale")."""
    return Record(domain, Reason(reason).status.value, reason, **fields)


def with_text(record, text):
    """The record and a one-page Site with this text, to give in place of the record."""
    url, digest = record.final_url or f"https://{record.domain}/", hashlib.sha256(text.encode()).hexdigest()[:16]
    blocks = tuple(map(Block, text.splitlines()))
    page = Page(url, record.title or "", record.language, blocks=blocks, words=len(text.split()), digest=digest)
    return record, Site(record.domain, Reason(record.reason), (page,), final_url=url)


def _packed(answer):
    return pack(*answer) if isinstance(answer, tuple) else pack(answer)


def _last_night(store):
    with store.read() as connection:
        return connection.scalar(select(func.max(nights.c.id))) or 0


def run_night(store, answers, *, listed=None, queued=None, version=VERSION, ending="complete", sample=None, dates=None):
    """List these names and store their answers as the next night, a day after the last. Returns its number.

    An answer is a Record, a (Record, Site) pair, or a bare name that the night does not reach. `listed` gives the
    list's other columns: {domain: {"registrant": ..., "list_region": ...}}. `queued` gives the address at which
    a bare name waits, and `dates` some names' dates of registration. `ending=None` leaves the night unfinished.
    """
    packed_records = [_packed(answer) for answer in answers if not isinstance(answer, str)]
    names = [answer for answer in answers if isinstance(answer, str)] + [p.row["domain"] for p in packed_records]
    now, settings = FIRST_NIGHT + _last_night(store) * DAY, NightSettings()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "names.txt"
        lines = ["domain,created", *(f"{name},{dates.get(name) or ''}" for name in names)] if dates else names
        path.write_text("\n".join(lines) + "\n")
        selection = ListSelection(path, sample=sample)
        night = start_night(store, selection, Guards(max_shrink=1), version=lambda: version, at=stamp(now)).id
    with store.write() as connection:
        for domain, columns in (listed or {}).items():
            connection.execute(update(records).where(records.c.domain == domain).values(columns))
        addresses = {p.row["domain"]: p.row["address"] or "" for p in packed_records} | (queued or {})
        update_tries(connection, [{"key": domain, "address": address} for domain, address in addresses.items()])
        for start in range(0, len(packed_records), BATCH):
            outcomes = [
                Outcome(Job(p.row["domain"], 0, p.row["address"] or ""), p, final=True)
                for p in packed_records[start : start + BATCH]
            ]
            save_outcomes(connection, outcomes, night, settings, now + 60)
        if ending:
            with BatchWriter(store, night, version, settings, lambda: now + 3600) as writer:
                finish_night(connection, writer, ending, {})
    return night


def reclassify(store, answers):
    """Store a new model's answers between two nights."""
    last = _last_night(store)
    with store.write() as connection:
        at = stamp(FIRST_NIGHT + (last - 0.5) * DAY)
        saving.save_reclassified(connection, list(map(_packed, answers)), night=last + 1, at=at)


def archive(store, answers, captured="2015-06-01T00:00:00Z"):
    """Store answers as read from a web archive."""
    with store.write() as connection:
        saving.save_archived(connection, [(_packed(answer), captured) for answer in answers], at=stamp(FIRST_NIGHT))


def label(store, answers, by="anna"):
    """Settle labels, as {domain: category, "parked" or "cannot-tell"}."""
    given = {"labelled_by": by, "labelled_at": stamp(FIRST_NIGHT + DAY / 2), "outdated": False}
    rows = [{"domain": name, "label": said, "sector": SECTORS.get(said), **given} for name, said in answers.items()]
    with store.write() as connection:
        upsert(connection, labels, rows)


def audit(store, truth, *, size=100_000, sectors=None, seed=1, **goal):
    """Draw an audit, by default of every name, and answer it. `truth` gives a domain's answer, or None to leave it."""
    number = draw_audit(store, Goal(size=size, **goal), seed=seed, at=stamp(FIRST_NIGHT + DAY / 4))
    given = {"by": "anna", "at": stamp(FIRST_NIGHT + DAY / 2)}
    with store.write() as connection:
        for domain in open_items(connection, number):
            if answer := truth(domain):
                record_answer(connection, number, domain, answer, sector=(sectors or {}).get(answer), **given)
    return number


def report(store, **asked):
    """The report as its JSON gives it, an hour after the first night began, so that no night is stale."""
    return msgspec.to_builtins(build_report(store, ReportRequest(**asked), now=FIRST_NIGHT + 3600))


def printed(made, file_format):
    """What `report` returned, in a format."""
    return render(msgspec.convert(made, Report), file_format)


def many(count, name, category="non-agrifood", **fields):
    """Working sites called name0.it, name1.it and so on."""
    return [active(f"{name}{number}.it", category, **fields) for number in range(count)]


def open_items(connection, audit):
    """An audit's unanswered domains, in the order in which they were drawn."""
    query = audit_items.select().where(audit_items.c.audit == audit, audit_items.c.answer.is_(None))
    return [item.domain for item in connection.execute(query.order_by(audit_items.c.position))]
