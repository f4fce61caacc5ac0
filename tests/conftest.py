import os

import pytest
from hypothesis import HealthCheck, settings

from support.servers import Postgres, Redis

os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
# `make fuzz` runs the same properties for minutes, on fresh inputs.
settings.register_profile("fuzz", settings.get_profile("seeded"), derandomize=False, max_examples=5000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def redis_server():
    with Redis() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def db(request, tmp_path):
    """The `--db` of a store that does not exist yet, in each kind of database."""
    if request.param == "sqlite":
        yield str(tmp_path / "census.db")
        return
    server = request.getfixturevalue("postgres")
    yield (url := server.new_database())
    server.drop_database(url)
