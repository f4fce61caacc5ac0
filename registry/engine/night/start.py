"""Start a night from a list, or find the one to resume. It is one transaction, so a kill leaves no half."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version as release_of

from sqlalchemy import Connection

from crawler.core.errors import InputError
from registry.engine.night.staging import ListSelection, stage
from registry.engine.night.totals import keep_totals
from registry.store import Store, listing, nights

log = logging.getLogger(__name__)

FEW_LEAVING = 3  # So few may always leave, however short the list.
FEW_ANEW = 100  # Likewise for names whose registration date moves on.


@dataclass(frozen=True)
class Night:
    id: int
    names: int
    resumed: bool
    started_at: str


@dataclass(frozen=True)
class Guards:
    """What stops a night that is probably a mistake."""

    max_shrink: float = 0.1  # The share of the listed names that may leave, or be registered anew, at once.
    max_names: int | None = None  # Set where the crawler would be anonymous on the public web.


def start_night(
    store: Store, selection: ListSelection, guards: Guards, *, version: Callable[[], str], at: str
) -> Night:
    """Return the unfinished night on the same names, or else start the next one."""
    with store.write() as connection:
        staged = stage(connection, selection)
        if guards.max_names is not None and staged.names > guards.max_names:
            raise InputError(f"a night of over {guards.max_names:,} names on public addresses needs --contact URL")
        last = nights.find_night(connection)
        if last and not last.finished_at:
            # An erasure that was lifted again has taken names out of the work, and the night would wait for them.
            if last.list_digest == staged.digest and listing.count_work(connection) == last.names:
                nights.update_night(connection, last.id, version=version())
                listing.drop_staged(connection)
                return Night(last.id, last.names, resumed=True, started_at=last.started_at)
            log.warning("night %d was left unfinished on another list; its records are kept", last.id)
            nights.update_night(connection, last.id, finished_at=at, ending="abandoned")
            keep_totals(connection, last.id)
        night = last.id + 1 if last else 1
        if last:
            if not selection.part:
                _unlist_missing(connection, guards.max_shrink, night, at)
            _forget_earlier_registrations(connection, max(FEW_ANEW, guards.max_shrink * staged.names), night, at)
            listing.note_returns(connection, night, at)
        listing.list_staged(connection, night)
        listing.save_kept_columns(connection, selection.kept_columns)
        listing.fill_work(connection, selection.seed + night)
        nights.add_night(
            connection,
            id=night,
            started_at=at,
            list_name=selection.path.name.encode(errors="replace").decode(),
            list_digest=staged.digest,
            part=selection.part,
            bad_lines=staged.bad_lines,
            version=version(),
            release=release_of("tld-census"),
            names=staged.names,
        )
        listing.drop_staged(connection)
        return Night(night, staged.names, resumed=False, started_at=at)


def _unlist_missing(connection: Connection, max_shrink: float, night: int, at: str) -> None:
    if (leaving := listing.unlist_missing(connection, night, at)) <= FEW_LEAVING:
        return
    listed = listing.count_listed(connection) + leaving
    if leaving > max_shrink * listed:
        raise InputError(
            f"the list has shrunk: it lacks {leaving:,} of the {listed:,} names listed before. "
            "Give --confirm-shrink if that is right, or --only to crawl part of a list"
        )


def _forget_earlier_registrations(connection: Connection, most: float, night: int, at: str) -> None:
    if count := listing.note_new_registrations(connection, night, at):
        # A list that gave renewal dates by mistake would wipe out every record.
        if count > most and (moved := listing.count_later_dates(connection)) > most:
            raise InputError(
                f"{moved:,} names have a later registration date than before, and would lose their records. "
                "Give --confirm-shrink if that is right"
            )
        listing.forget_earlier_registrations(connection, night)
