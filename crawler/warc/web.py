"""Answer a visit's requests from WARC files."""

from crawler.core.clock import DAY
from crawler.core.status import Reason
from crawler.core.web import Request, Response
from crawler.warc.index import WarcIndex

MAX_DAYS_APART = 180  # A page captured longer before or after its home page may be another owner's.


class ArchiveWeb:
    """A `Web` that gives each URL's capture closest to one time."""

    def __init__(self, index: WarcIndex, time: int) -> None:
        self._index, self._time = index, time
        self.missed = False  # Whether something was asked for that the archive lacks.

    async def fetch(self, request: Request) -> Response | Reason:
        url, within = request.url, MAX_DAYS_APART * DAY
        entry = self._index.nearest(url, self._time, within, any_spelling=True)
        # The URL as it was asked for is best, unless it is from another crawl than its other spellings.
        if entry and entry.url != url:
            entry = self._index.nearest(url, self._time, min(within, abs(entry.time - self._time) + DAY)) or entry
        if entry is None:
            self.missed = True
            return Reason.NOT_ARCHIVED
        if entry.url != url:  # Crawlers keep only one of http and https, or of /a/ and /a/index.html.
            return Response(url, 307, (("location", entry.url),))
        return self._index.response(entry)
