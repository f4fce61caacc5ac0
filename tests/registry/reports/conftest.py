import pytest

from registry.store import Store


@pytest.fixture
def store(db):
    """An empty store in each kind of database."""
    with Store.open(db, create=True) as opened:
        yield opened


@pytest.fixture
def sqlite(tmp_path):
    with Store.open(tmp_path / "census.db", create=True) as opened:
        yield opened
