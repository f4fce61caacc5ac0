import pytest

from support.web import LocalWeb


@pytest.fixture
def web():
    with LocalWeb() as served:
        yield served


@pytest.fixture
def sqlite_db(tmp_path):
    return str(tmp_path / "census.db")
