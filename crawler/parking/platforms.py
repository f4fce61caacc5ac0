"""Social networks, marketplaces and the like, where a name may forward in place of having a site."""

from pathlib import Path

from crawler.core.dictionaries import find
from crawler.core.errors import InputError
from crawler.core.names import normalise, registered_domain
from crawler.core.textfile import read_entries
from crawler.core.urls import host_of, target_of


class Platforms:
    def __init__(self, dictionaries: Path | None = None) -> None:
        self._paths: dict[str, tuple[str, ...]] = {}
        for path in find("platforms.txt", dictionaries):
            for number, entry in read_entries(path):
                try:
                    host = normalise(entry).removeprefix("www.")
                except InputError as error:
                    raise InputError(f"{path}, line {number}: {error}") from error
                start = "/" + entry.rpartition("://")[2].partition("/")[2].lower()
                self._paths[host] = (*self._paths.get(host, ()), start)

    def covers(self, url: str, coming_from: str) -> bool:
        """Whether going to `url` leaves for a platform. A platform's own domain is a site like any other."""
        suffix = host = host_of(url)
        while suffix:
            if suffix in self._paths and target_of(url).lower().startswith(self._paths[suffix]):
                return registered_domain(host) != registered_domain(host_of(coming_from))
            suffix = suffix.partition(".")[2]
        return False
