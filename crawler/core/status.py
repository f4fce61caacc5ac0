"""The four statuses, and the closed list of reasons for each. Stored records hold these values: never rename one."""

from enum import StrEnum


class Status(StrEnum):
    ACTIVE = "active"
    PARKED = "parked"
    NO_SITE = "no-site"
    UNSEEN = "unseen"


class Reason(StrEnum):
    status: Status

    def __new__(cls, value: str, status: Status = Status.UNSEEN) -> "Reason":
        member = str.__new__(cls, value)
        member._value_ = value
        member.status = status
        return member

    READ = "read", Status.ACTIVE

    FOR_SALE = "for-sale", Status.PARKED
    PLACEHOLDER = "placeholder", Status.PARKED
    UNDER_CONSTRUCTION = "under-construction", Status.PARKED
    DEFAULT_PAGE = "default-page", Status.PARKED
    SUSPENDED = "suspended", Status.PARKED
    DIRECTORY_LISTING = "directory-listing", Status.PARKED
    BLANK = "blank", Status.PARKED
    PLATFORM = "forwards-to-platform", Status.PARKED

    NO_SUCH_NAME = "no-such-name", Status.NO_SITE
    NO_ADDRESS = "no-address", Status.NO_SITE
    REFUSED = "refused", Status.NO_SITE
    LAME = "lame-delegation", Status.NO_SITE
    NO_HOME_PAGE = "no-home-page", Status.NO_SITE

    DNS_FAILURE = "dns-failure"
    DNS_TIMEOUT = "dns-timeout"
    TIMEOUT = "timeout"
    CONNECTION_FAILED = "connection-failed"
    BLOCKED = "blocked"
    BAD_RESPONSE = "bad-response"
    BAD_REDIRECT = "bad-redirect"
    SERVER_ERROR = "server-error"
    RATE_LIMITED = "rate-limited"
    RETRY_AFTER = "retry-after"
    ERROR_PAGE = "error-page"
    BOT_WALL = "bot-wall"
    HOST_NOTICE = "host-notice"
    NEEDS_JAVASCRIPT = "needs-javascript"
    NOT_HTML = "not-html"
    UNREADABLE = "unreadable"
    ROBOTS = "robots-disallowed"
    ROBOTS_UNAVAILABLE = "robots-unavailable"
    CRAWL_DELAY = "crawl-delay"
    OPTED_OUT = "opted-out"
    OUTSIDE_NETWORKS = "outside-networks"
    SET_ASIDE = "set-aside"
    NOT_REACHED = "not-reached"
    NOT_ARCHIVED = "not-archived"
    URLS_ONLY = "urls-only"

    @property
    def is_transient(self) -> bool:
        """Whether another try later in the night is worth its requests."""
        return self in _PASSING


ANSWERED = (Status.ACTIVE, Status.PARKED)
DENIALS = (Reason.NO_SUCH_NAME, Reason.NO_ADDRESS)
DNS_FAULTS = (Reason.DNS_FAILURE, Reason.DNS_TIMEOUT)
_PASSING = frozenset(
    {
        Reason.DNS_FAILURE,
        Reason.DNS_TIMEOUT,
        Reason.TIMEOUT,
        Reason.CONNECTION_FAILED,
        Reason.SERVER_ERROR,
        Reason.RATE_LIMITED,
        Reason.ROBOTS_UNAVAILABLE,
    }
)
