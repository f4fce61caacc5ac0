import pytest

from registry.store import Store
from support.reviewing import Reviewing


@pytest.fixture
def reviewing(db):
    with Store.open(db, create=True) as store:
        yield Reviewing(store)


@pytest.fixture
def lite(tmp_path):
    """For what does not depend on the kind of database."""
    with Store.open(tmp_path / "census.db", create=True) as store:
        yield Reviewing(store)
