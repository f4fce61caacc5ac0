"""The messages between the scheduler and a fetch process. Every transport carries the same ones."""

from typing import Any

from msgspec import Struct, msgpack

from crawler.core.site import Validators
from crawler.politeness.slots import Feedback, SlotRequest
from registry.core.job import Job
from registry.core.packing import PackedRecord


class Message(Struct, frozen=True, array_like=True, tag=True):
    """The base of all messages. A batch of them is sent as one MessagePack array."""


class Call(Message, frozen=True):
    """A message from a fetch process that gets a `CallResult` with the same number."""

    number: int


class Assignment(Struct, frozen=True, array_like=True):
    job: Job
    home_only: bool


class SharedSite(Struct, frozen=True, array_like=True):
    """What another visit found tonight at the URL that this one was forwarded to."""

    validators: Validators | None
    certificate: str | None
    packed: bytes | None  # The Site. None where it is unchanged since this name's last visit.


class VisitResult(Struct, frozen=True, array_like=True):
    record: PackedRecord
    unchanged: bool = False
    reclassified: PackedRecord | None = None
    robots_answers: dict[str, bool] = {}
    forwards: tuple[str, ...] = ()  # The URLs on other domains that led to the site.


class Claim(Call, frozen=True):
    """Take a visit that was offered. The answer is an Assignment, or None if it is already done."""

    visit: int


class Acquire(Call, frozen=True):
    """Wait for a turn at an address. The answer is a Slot or a Reason."""

    request: SlotRequest


class ReleaseRefused(Call, frozen=True):
    """The answer says whether to make the request again."""

    slot: int
    feedback: Feedback


class Lookup(Call, frozen=True):
    """The answer is the host's addresses, or its records of one `kind`, or a Reason."""

    host: str
    kind: str | None


class Forward(Call, frozen=True):
    """The domain forwards to a URL on another. The answer is a SharedSite, or None to go and read it."""

    domain: str
    url: str


class CrawlDelay(Call, frozen=True):
    """The visit must obey a host's Crawl-delay. The answer comes when no other visit is reading that host."""

    domain: str
    host: str


class Finish(Call, frozen=True):
    domain: str
    result: VisitResult


class Release(Message, frozen=True):
    slot: int
    feedback: Feedback


class Load(Message, frozen=True):
    """A fetch process's first message, which it sends again as a heartbeat."""

    addresses: float  # Its share of its machine's `--addresses`.
    congested: bool
    counters: dict[str, int]  # Since its last such message.


class Leaving(Message, frozen=True):
    """The process is ending for a reason that is no fault of its visits."""

    error: str | None = None  # A fault that another process would meet too, such as a full disk.
    is_bad_input: bool = False


class Offer(Message, frozen=True):
    """A visit to be claimed. On Redis, the task queue delivers this number in place of the message."""

    visit: int


class CallResult(Message, frozen=True):
    number: int
    value: Any


ToScheduler = Claim | Acquire | ReleaseRefused | Lookup | Forward | CrawlDelay | Finish | Release | Load | Leaving
ToFetcher = Offer | CallResult
for_scheduler, for_fetcher = msgpack.Decoder(list[ToScheduler]), msgpack.Decoder(list[ToFetcher])
