"""Make the demo's store ready for review: three reviewers, a token, a batch of disagreements and an audit."""

from crawler.core.clock import stamp
from registry.audit.drawing import draw_audit
from registry.audit.planning import Goal
from registry.review import accounts
from registry.review.batches import BatchRequest, make_batch
from registry.review.locking import reviewing
from registry.store import Store
from registry.store.accounts import Role

REVIEWERS = {"first": Role.ANALYST, "second": Role.REVIEWER, "third": Role.LABELLER}
AUDIT_SIZE = 24


def prepare_review(store: Store, now: float) -> tuple[dict[str, str], str]:
    """Each reviewer's password, and the token."""
    at = stamp(now)
    with reviewing(store) as connection:
        passwords = {name: accounts.add_reviewer(connection, name, at, role) for name, role in REVIEWERS.items()}
        token = accounts.add_token(connection, "demo", at, labels=True)
    draw_audit(store, Goal(AUDIT_SIZE, None, None), seed=1, at=at)
    make_batch(store, BatchRequest(size=4), by="first", at=at)  # The rest are left for a batch of the visitor's own.
    return passwords, token
