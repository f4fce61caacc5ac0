"""How a night went, as data, as text and as Prometheus metrics."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import msgspec

from crawler.core.clock import seconds_of
from registry.core.terminal import plain
from registry.store import Store
from registry.store.filters import check_night
from registry.store.nights import find_night
from registry.store.totals import COUNTED, ESTIMATED, read_totals
from registry.store.tries import unfinished_addresses

BUSIEST_SHOWN = 10
_STATUSES = {"active": "active", "parked": "parked", "no_site": "no-site", "unseen": "unseen"}
_STATES = {
    "running": "is running",
    "stopped": "was stopped; the same `crawl` resumes it",
    "complete": "is complete",
    "deadline": "ended at its deadline",
    "abandoned": "was left unfinished, and the next began on another list",
}


def read_status(store: Store, night: int | None = None) -> dict[str, Any] | None:
    """By default, of the running or last night. None if no night has run."""
    with store.read() as connection:
        check_night(connection, night)
        if (row := find_night(connection, night)) is None:
            return None
        status = {key: value for key, value in row._asdict().items() if key not in ("id", "ending")}
        if not row.finished_at:
            status["busiest_addresses"] = [
                {key: getattr(address, key) for key in ("address", "domains", "reached")}
                for address in unfinished_addresses(connection, 4)[:BUSIEST_SHOWN]
            ]
        totals = read_totals(connection, row.id).get(row.id)
    status["totals"] = msgspec.to_builtins(totals)
    state = row.ending or ("running" if store.night_is_running() else "stopped")
    is_trusted = bool(row.finished_at) and state != "abandoned" and not row.troubles
    return {"night": row.id, "state": state, "trusted": is_trusted, **status}


def text_lines(status: dict[str, Any] | None) -> Iterator[str]:
    if status is None:
        yield "No night has run on this store."
        return
    yield f"Night {status['night']} {_STATES[status['state']]}."
    yield f"  Started   {status['started_at']}"
    if status["finished_at"]:
        yield f"  Ended     {status['finished_at']}"
    part = f" ({status['part']})" if status["part"] else ""
    yield plain(
        f"  List      {status['list_name']}{part}: {status['names']:,} names, {status['bad_lines']:,} bad lines"
    )
    waiting, unreached = status["tried"] - status["done"], status["names"] - status["tried"]
    yield f"  Done      {status['done']:,}, with {waiting:,} waiting for another try and {unreached:,} not reached"
    yield "  Tonight   " + ", ".join(f"{status[key]:,} {name}" for key, name in _STATUSES.items())
    yield f"  Unchanged {status['unchanged']:,} of the active sites"
    if totals := status["totals"]:
        counts = ", ".join(f"{totals['statuses'].get(name, 0):,} {name}" for name in _STATUSES.values())
        basis = {COUNTED: "", ESTIMATED: " (estimated for the whole list)"}.get(totals["basis"], " (from the history)")
        yield f"  In all    {counts}{basis}"
    yield f"  Version   {status['version']} (model and dictionaries), release {status['release']}"
    for trouble in status["troubles"]:
        yield f"DO NOT TRUST IT: {trouble['message']}"
    if status["trusted"]:
        yield "It found no trouble of ours." if status["done"] else "It reached no name, so it has nothing to judge by."
    if status["full_addresses"]:
        yield "Addresses too full for one night, which are covered in rotation:"
        for full in status["full_addresses"]:
            yield f"  {_reached(full)}; a round takes {full['nights']:,} nights"
    if status["stalled_addresses"]:
        yield "Addresses left unfinished because they asked for a pause or did not answer, though not too full:"
        for stalled in status["stalled_addresses"]:
            yield f"  {_reached(stalled)}; stalled for {timedelta(seconds=stalled['seconds'])}"
    if status.get("busiest_addresses"):
        yield "The busiest addresses in work:"
        yield from (f"  {_reached(address)}" for address in status["busiest_addresses"])


def _reached(address: dict[str, Any]) -> str:
    return f"{address['address']:<16} {address['domains']:,} domains, {address['reached']:,} reached"


def metric_lines(status: dict[str, Any] | None) -> Iterator[str]:
    """All are gauges, since each night starts them afresh. Label values come from closed lists."""
    yield from _gauge("night", "The number of the running or last night.", {"": status["night"] if status else 0})
    if status is None:
        return
    states = {f'{{state="{state}"}}': status["state"] == state for state in _STATES}
    yield from _gauge("night_state", "1 for the state that it is in.", states)
    yield from _gauge("night_troubles", "Reasons not to trust it.", {"": len(status["troubles"])})
    for moment in ("started", "finished"):
        if at := status[f"{moment}_at"]:
            yield from _gauge(f"night_{moment}_timestamp_seconds", f"When it {moment}.", {"": int(seconds_of(at))})
    yield from _gauge("night_names", "Names to visit.", {"": status["names"]})
    answers = {f'{{status="{name}"}}': status[key] for key, name in _STATUSES.items()}
    yield from _gauge("night_answers", "Names done, by tonight's own answer.", answers)
    yield from _gauge("night_unchanged", "Sites whose home page stood for them.", {"": status["unchanged"]})
    yield from _gauge("night_bad_lines", "Lines of the list that were skipped.", {"": status["bad_lines"]})
    yield from _gauge(
        "night_full_addresses", "Addresses too full to finish.", {"": len(status["full_addresses"] or ())}
    )
    stalled = {"": len(status["stalled_addresses"] or ())}
    yield from _gauge("night_stalled_addresses", "Addresses left unfinished while paused or dead.", stalled)
    if events := {f'{{event="{name}"}}': count for name, count in (status["counters"] or {}).items()}:
        yield from _gauge("night_events", "The counters of the process that finished it.", events)


def _gauge(name: str, meaning: str, values: dict[str, int]) -> Iterator[str]:
    yield f"# HELP tld_census_{name} {meaning}"
    yield f"# TYPE tld_census_{name} gauge"
    yield from (f"tld_census_{name}{labels} {value:d}" for labels, value in values.items())
