import pytest

from support.simulation import Simulation


@pytest.fixture
def simulation(tmp_path):
    with Simulation(tmp_path) as made:
        yield made
