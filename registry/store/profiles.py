"""Store and read the profiles of active sites, which classify.profiles packs."""

import hashlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Select, and_, delete, or_, select

from crawler.core.status import Status
from registry.store.database import in_chunks, upsert
from registry.store.records import current
from registry.store.tables.records import records, sites
from registry.store.tables.taxonomies import answers, profiles

_SHUFFLES = 2**32
_LANGUAGE_SAMPLE = 200


def save_profiles(connection: Connection, packed: Mapping[str, bytes | None]) -> None:
    """Store each name's profile, or with None drop it."""
    rows = [
        {"domain": domain, "shuffle": _shuffle(domain), "packed": profile}
        for domain, profile in packed.items()
        if profile
    ]
    upsert(connection, profiles, rows)
    if bare := [domain for domain, profile in packed.items() if not profile]:
        connection.execute(delete(profiles).where(profiles.c.domain.in_(bare)))


def _shuffle(domain: str) -> int:
    """Not the records' own, which orders nights: a night cut short must not look like the whole store."""
    return int.from_bytes(hashlib.blake2s(domain.encode(), digest_size=4).digest())


def expire_profiles(connection: Connection, before: str) -> None:
    """Drop the profiles of the text that was stored before a time. Call it before that text is dropped."""
    expired = select(sites.c.domain).where(sites.c.stored_at < before)
    connection.execute(delete(profiles).where(profiles.c.domain.in_(expired)))


def sites_without_profile(connection: Connection, after: str, limit: int) -> list[tuple[str, bytes]]:
    """The next active names that have stored text and no profile, each with its packed Site."""
    has_profile = select(profiles.c.domain).where(profiles.c.domain == sites.c.domain).exists()
    is_active = select(records.c.domain).where(
        records.c.domain == sites.c.domain, records.c.status == Status.ACTIVE.value
    )
    query = select(sites.c.domain, sites.c.packed).where(sites.c.domain > after, ~has_profile, is_active.exists())
    return [(domain, packed) for domain, packed in connection.execute(query.order_by(sites.c.domain).limit(limit))]


def _active() -> Select[Any, Any]:
    is_active = select(current.c.domain).where(
        current.c.domain == profiles.c.domain, current.c.status == Status.ACTIVE.value
    )
    return select(profiles.c.domain, profiles.c.packed).where(is_active.exists())


def sample_profiles(connection: Connection, size: int) -> tuple[dict[str, bytes], float]:
    """A fixed random sample of the active sites, and how many sites each of them stands for."""
    rows = connection.execute(_active().order_by(profiles.c.shuffle).limit(size + 1)).all()
    weight = 1.0 if len(rows) <= size else _SHUFFLES / (_shuffle(rows[-1].domain) + 1)
    return {row.domain: row.packed for row in rows[:size]}, weight


def usual_language(connection: Connection) -> str:
    """The commonest language in a fixed random sample of the sites, or "" if none is known."""
    sample = select(profiles.c.domain).order_by(profiles.c.shuffle).limit(_LANGUAGE_SAMPLE)
    found = Counter(connection.scalars(select(records.c.language).where(records.c.domain.in_(sample))))
    return max(sorted(filter(None, found)), key=found.__getitem__, default="")


def read_profiles(connection: Connection, domains: Collection[str]) -> dict[str, bytes]:
    """The profiles of those of these names that are active."""
    parts = (_active().where(profiles.c.domain.in_(some)).order_by(profiles.c.domain) for some in in_chunks(domains))
    return {domain: packed for part in parts for domain, packed in connection.execute(part)}


def profiles_to_answer(
    connection: Connection, topic: str, since: str | None, after: str, limit: int
) -> Sequence[tuple[str, bytes]]:
    """The next profiles by name: all, or those with no answer in the topic or with text stored `since` a time."""
    query = select(profiles.c.domain, profiles.c.packed).where(profiles.c.domain > after)
    if since:
        answered = select(answers.c.domain).where(answers.c.domain == profiles.c.domain, answers.c.taxonomy == topic)
        is_new = select(sites.c.domain).where(and_(sites.c.domain == profiles.c.domain, sites.c.stored_at >= since))
        query = query.where(or_(~answered.exists(), is_new.exists()))
    return [(domain, packed) for domain, packed in connection.execute(query.order_by(profiles.c.domain).limit(limit))]
