"""What a downloader and the throttle say to each other. They may be in different processes."""

from enum import IntEnum
from typing import Protocol

from msgspec import Struct

from crawler.core.status import Reason

MAX_WAIT = 30.0  # The longest Retry-After of one site that its visit waits out, in seconds.


class SlotRequest(Struct, frozen=True, array_like=True, gc=False):
    domain: str  # The name being visited.
    host: str
    addresses: tuple[str, ...]  # Any of them will do.
    port: int


class Slot(Struct, frozen=True, array_like=True, gc=False):
    """Permission to send one request to an address."""

    number: int
    address: str
    has_answered: bool  # Tonight or last night. A refused connection is then a block, and not an empty name.


class AddressSignal(IntEnum):
    NONE = 0  # No request was sent, or its failure says nothing of the address.
    NO_ANSWER = 1  # The port refused the connection, or was silent.
    REPLY = 2  # A redirect or robots.txt, which a host that blocks us may still serve.
    PAGE = 3  # The address serves us.
    REFUSAL = 4  # 403, 5xx or a challenge. It may be the site's or the host's.
    LIMIT = 5  # The host says that we ask too much.


class Feedback(Struct, frozen=True, array_like=True, gc=False):
    signal: AddressSignal = AddressSignal.NONE
    retry_after: float = 0.0  # Seconds.
    failure: Reason | None = None  # With NO_ANSWER.
    abandoned: bool = False  # We hung up on a server that may still be working.


class Throttle(Protocol):
    async def acquire(self, request: SlotRequest) -> Slot | Reason:
        """Wait for a turn at one of the addresses, or say why none will be asked."""
        ...

    def release(self, slot: Slot, feedback: Feedback) -> None: ...

    async def release_refused(self, slot: Slot, feedback: Feedback) -> bool:
        """Release a slot whose request was refused, and wait to learn why.

        True means that the whole host turned us away for a while, so the request is to be made again.
        """
        ...
