"""What the end of a request says about its address."""

from datetime import UTC
from email.utils import parsedate_to_datetime

from crawler.core.status import Reason
from crawler.core.urls import target_of
from crawler.core.web import Response
from crawler.http.client import Exchange
from crawler.parking.challenges import is_challenge, may_be_challenge
from crawler.politeness.slots import AddressSignal, Feedback

_LIMITS = (429, 430)  # Shopify blocks with 430.
_REFUSALS = (403, 406, 418, 420, 444, 999)


def feedback_of(url: str, exchange: Exchange, now: float) -> Feedback:
    result = exchange.result
    if isinstance(result, Response):
        return Feedback(_signal(result), retry_after(result, now), None, exchange.abandoned)
    # A failed handshake or a reset under HTTPS may concern one name alone.
    is_reset = result is Reason.CONNECTION_FAILED and url.startswith("http:") and not exchange.stale
    if result in (Reason.REFUSED, Reason.TIMEOUT) or exchange.unreachable or is_reset:
        return Feedback(AddressSignal.NO_ANSWER, 0.0, result, exchange.abandoned)
    return Feedback(abandoned=exchange.abandoned)


def _signal(response: Response) -> AddressSignal:
    status, is_robots = response.status, target_of(response.url) == "/robots.txt"
    is_refusal = status in _REFUSALS or is_challenge(response) or may_be_challenge(response)
    if status in _LIMITS:
        return AddressSignal.REFUSAL if is_refusal else AddressSignal.LIMIT
    # Many hosts keep robots.txt from everybody and serve their pages.
    if 500 <= status < 600 or (is_refusal and not is_robots):
        return AddressSignal.REFUSAL
    return AddressSignal.REPLY if is_robots or (300 <= status < 400 and status != 304) else AddressSignal.PAGE


def retry_after(response: Response, now: float) -> float:
    """The seconds that a response asks us to stay away. A date is read against the server's own clock."""
    value = response.header("retry-after") if response.status >= 300 else None
    if not value:
        return 0.0
    if value.isascii() and value.replace(".", "", 1).isdecimal():
        return float(value)
    until = _timestamp(value)
    return max(0.0, until - (_timestamp(response.header("date")) or now)) if until else 0.0


def _timestamp(date: str | None) -> float | None:
    try:
        moment = parsedate_to_datetime(date or "")
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None
