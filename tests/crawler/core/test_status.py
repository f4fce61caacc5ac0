import re
from pathlib import Path

from crawler.core.status import Reason

MANUAL = Path(__file__).parents[3] / "docs" / "statuses.md"


def test_the_manual_lists_every_reason_with_its_status():
    rows = re.findall(r"^\| `([a-z-]+)` \| `([a-z-]+)` \|.*\|( again)? \|$", MANUAL.read_text(), re.MULTILINE)
    assert sorted(rows) == sorted((reason.status, reason, " again" * reason.is_transient) for reason in Reason)
