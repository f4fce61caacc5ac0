"""What DNS says of a name: its addresses, its name servers, and its mail and security records."""

from crawler.dns.facts import DnsFacts
from crawler.dns.resolver import Resolution, Resolver

__all__ = ["DnsFacts", "Resolution", "Resolver"]
