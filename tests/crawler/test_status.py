import re
from pathlib import Path

from crawler.status import Reason

MANUAL = Path(__file__).parents[2] / "docs" / "statuses.md"


def test_the_manual_lists_every_reason_with_its_status():
    rows = re.findall(r"^\| `([a-z-]+)` \| `([a-z-]+)` \|.*\|( again)? \|$", MANUAL.read_text(), re.MULTILINE)
    assert sorted(rows) == sorted((reason.status, reason, " again" * reason.may_pass) for reason in Reason)
