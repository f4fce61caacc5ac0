"""The addresses and ports that the crawler may connect to."""

from collections.abc import Callable
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from crawler.core.settings import Network

WEB_PORTS = frozenset({80, 443, 8000, 8080, 8443})
_GLOBAL_UNICAST = ip_network("2000::/3")
# Older releases of Python take these for public.
_SPECIAL = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "2002::/16", "3fff::/20")))


def canonical(address: str) -> str:
    """One spelling for each address, so that ::ffff:192.0.2.1 shares the throttle and the checks of 192.0.2.1."""
    ip = ip_address(address)
    return str((isinstance(ip, IPv6Address) and ip.ipv4_mapped) or ip)


def is_public(ip: IPv4Address | IPv6Address) -> bool:
    if ip.version == 6 and ip not in _GLOBAL_UNICAST:
        return False
    return ip.is_global and not ip.is_multicast and not any(ip in network for network in _SPECIAL)


def dialling_rule(networks: tuple[Network, ...]) -> Callable[[str], bool]:
    """A function that says whether an address is within `networks`, or public where there are none."""

    @lru_cache(maxsize=8192)
    def may_dial(address: str) -> bool:
        ip = ip_address(address)
        return any(ip in network for network in networks) if networks else is_public(ip)

    return may_dial
