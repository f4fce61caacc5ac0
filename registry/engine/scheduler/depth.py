"""How much of each site to read on an address that the night cannot finish."""

import heapq
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from registry.core.job import Job

REQUESTS_A_SITE = 11  # Ten pages and robots.txt. An address is taken to need this many until it shows otherwise.
REQUESTS_A_HOME_PAGE = 2
PRIOR_VISITS = 5  # The weight of that guess.
DEEPENING_SHARE = 1 / 3  # Of the requests, where a night is too short even for the home pages.
SPARE_CANDIDATES = 100


@dataclass
class Depth:
    """Reads whole sites while there is time for all of them. Otherwise every home page comes first.

    The time that is left then goes to the sites of which only the home page was read: first those never read in full,
    the least certain first, and then those whose full reading is the oldest.
    """

    is_crowded: bool = False
    _full_visits: int = 0
    _full_requests: int = 0
    _requests: int = 0  # Spent since it had to choose between old home pages and deepening.
    _deepening_requests: int = 0
    _shallow: list[tuple[str, float, str, Job]] = field(default_factory=list)

    @property
    def can_deepen(self) -> bool:
        return bool(self._shallow)

    def is_home_only(self, names_left: float, requests_left: float) -> bool:
        """Whether the next visit stops at the home page. Once that is so, it stays so for the night."""
        mean = (self._full_requests + PRIOR_VISITS * REQUESTS_A_SITE) / (self._full_visits + PRIOR_VISITS)
        self.is_crowded |= names_left * mean > requests_left
        return self.is_crowded

    def deepens_before(self, job: Job, names_left: float, requests_left: float) -> bool:
        """Whether a site is to be deepened before this job's home page is read again.

        Without this, an address with more home pages than a night can read would never be deepened.
        """
        if job.is_new or not self._shallow or names_left * REQUESTS_A_HOME_PAGE <= requests_left:
            return False
        is_due = self._deepening_requests + REQUESTS_A_SITE <= DEEPENING_SHARE * (self._requests + REQUESTS_A_SITE)
        self._deepening_requests += REQUESTS_A_SITE * is_due
        self._requests += REQUESTS_A_SITE if is_due else REQUESTS_A_HOME_PAGE
        return is_due

    def next_to_deepen(self) -> Job:
        return heapq.heappop(self._shallow)[-1]

    def note_full_visit(self, requests: int) -> None:
        self._full_visits += 1
        self._full_requests += requests

    def note_home_page(self, job: Job, row: dict[str, Any], requests_left: float) -> None:
        """Keep a site of which only the home page was read, if the night may yet have time for it."""
        confidence = min(filter(None, (row["confidence"], row.get("industry_confidence"))), default=0.0)
        bare = replace(job, validators=None, outdated_site=None)
        heapq.heappush(self._shallow, (job.read_in_full_at or "", confidence, job.domain, bare))
        room = int(requests_left / REQUESTS_A_HOME_PAGE) + SPARE_CANDIDATES
        if len(self._shallow) > 2 * room:
            self._shallow = heapq.nsmallest(room, self._shallow)
