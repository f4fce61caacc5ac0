"""How the live web is asked."""

from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network
from pathlib import Path

Network = IPv4Network | IPv6Network


@dataclass(frozen=True)
class HostAgreement:
    """A pace agreed with a network's owner, for each of its addresses."""

    network: Network
    delay: float
    parallel: int = 1


@dataclass(frozen=True)
class CrawlSettings:
    nameserver: str | None = None  # HOST:PORT, or several with commas. None is the system's.
    networks: tuple[Network, ...] = ()  # Empty means public addresses alone.
    contact: str | None = None
    delay: float = 0.25
    timeout: float = 20.0
    neighbour_share: float = 0.2  # Of the delay, between two requests to one /24 or /48.
    max_rate: float | None = None  # Requests a second, in all.
    dns_rate: float = 2000.0  # Packets a second.
    agreements: tuple[HostAgreement, ...] = ()
    opt_out: Path | None = None
    dictionaries: Path | None = None
    country: str | None = None  # The code of a pack. None goes by each name's ending.
    request_log: Path | None = None  # A folder of dated files.
    render: bool = False
    signing_key: Path | None = None  # A file of this machine's. Its content is never copied into settings.
    signature_agent: str | None = None  # The origin that publishes the key's public half.
    signature_form: str = "string"  # Of the Signature-Agent header: string or dictionary.
    # What is dialled for a URL that names no port. The demo and the tests cannot take 80 and 443.
    http_port: int = 80
    https_port: int = 443
