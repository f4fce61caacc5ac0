import pytest

from registry.review import accounts
from registry.store import Store
from support.reviewing import Served, disputed
from support.stores import active, other, run_night

SITES = [
    disputed("first.it", 0.4, region="Molise"),
    disputed("second.it", 0.5, language="de"),
    active("xn--caff-8oa.it", "restaurant", title="Caffè 100% Àrabica"),
    active("rossi.it", "wine", title="Vini Rossi dell'Orto"),
    other("sale.it", "for-sale"),
    other("gone.it", "no-such-name"),
    "later.it",
]


@pytest.fixture(autouse=True)
def quick_passwords(monkeypatch):
    """The demo's test signs in at the real cost."""
    monkeypatch.setattr(accounts, "_SCRYPT_COST", 2)


@pytest.fixture
async def app(db):
    with Store.open(db, create=True) as store:
        run_night(store, SITES, listed={"rossi.it": {"registrant": "Private Person", "list_region": "Umbria"}})
        async with Served(store) as served:
            yield served
