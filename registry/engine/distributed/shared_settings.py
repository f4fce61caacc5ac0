"""What every worker of a night must share. The crawl states it, and a worker adopts it or is refused."""

import hashlib
import json
import logging
from collections.abc import Mapping
from dataclasses import asdict, replace
from importlib.metadata import version as release_of
from ipaddress import ip_network
from typing import Any

from crawler.core import dictionaries
from crawler.core.errors import InputError
from crawler.core.settings import CrawlSettings, HostAgreement
from crawler.http.signing import SigningKey
from registry.core.settings import NightSettings

log = logging.getLogger(__name__)

_OF_A_MACHINE = ("nameserver", "dns_rate", "opt_out", "dictionaries", "request_log", "signing_key")


def night_key(night: Any) -> str:
    """Where in Redis a night's shared settings are. It tells the nights of two stores apart."""
    digest = hashlib.sha256(f"{night.started_at} {night.list_digest}".encode()).hexdigest()
    return f"tld-census:night-{night.id}-{digest[:12]}"


def _as_json(settings: CrawlSettings) -> dict[str, Any]:
    plain: dict[str, Any] = json.loads(json.dumps(asdict(settings), default=str))
    return plain


def versions_of(settings: CrawlSettings, model: str) -> dict[str, str]:
    """The model's version leaves out the crawler's dictionaries, which decide what is parked."""
    digest = dictionaries.digest(settings.dictionaries)
    key_id = SigningKey.load(settings.signing_key).id if settings.signing_key else "none"  # Of its public half.
    return {"release": release_of("tld-census"), "model": model, "dictionaries": digest, "signing key": key_id}


def settings_to_share(settings: CrawlSettings, night: NightSettings, model: str) -> dict[str, Any]:
    return {"versions": versions_of(settings, model), "crawl": _as_json(settings), "keep_log_days": night.keep_log_days}


def check_versions(shared: Mapping[str, Any], ours: Mapping[str, str]) -> None:
    for subject, version in ours.items():
        if (theirs := shared["versions"].get(subject)) != version:
            raise InputError(
                f"this worker is refused: it has {subject} {version}, and the night has {theirs}. "
                "Install the same release, and give the same --model, --dictionaries and --signing-key"
            )


def adopt(shared: Mapping[str, Any], own: CrawlSettings) -> CrawlSettings:
    """The night's settings, with this machine's own files."""
    theirs, given, defaults = shared["crawl"], _as_json(own), _as_json(CrawlSettings())
    if own.networks and set(given["networks"]) != set(theirs["networks"]):
        # Neither side can yield: one would dial what it was told not to, or the other would miss sites.
        networks = ", ".join(theirs["networks"]) or "public addresses"
        raise InputError(f"this worker is refused: its --networks are not the night's ({networks})")
    adopted = {name: value for name, value in theirs.items() if name not in _OF_A_MACHINE}
    for name, value in adopted.items():
        if name != "networks" and given[name] not in (value, defaults[name]):
            log.warning("--%s is ignored: every worker keeps the night's", name.replace("_", "-"))
    if theirs["request_log"] and not own.request_log:
        log.warning("no --request-log: the night keeps one, but this worker's requests will be missing from it")
    adopted["networks"] = tuple(map(ip_network, theirs["networks"]))
    adopted["agreements"] = tuple(
        HostAgreement(**{**a, "network": ip_network(a["network"])}) for a in theirs["agreements"]
    )
    return replace(own, **adopted)
