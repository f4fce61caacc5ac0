import pytest

from support.web import LocalWeb


@pytest.fixture
def web():
    with LocalWeb() as local:
        yield local
