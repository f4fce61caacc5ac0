from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from sqlalchemy import text

from crawler.core.errors import CensusError, InputError
from registry.store import Store, locks


def test_the_lock_is_seen_and_refused_by_others_until_it_is_freed(db):
    with Store.open(db, create=True) as one, Store.open(db) as other:
        with one.night_lock():
            assert other.night_is_running()
            with pytest.raises(CensusError, match="a night is running"), other.night_lock():
                pass
        with other.night_lock():
            assert one.night_is_running()


def test_a_night_that_has_lost_its_lock_writes_no_more(postgres, monkeypatch):
    monkeypatch.setattr(locks, "CHECK_SECONDS", 0.0)
    with Store.open(db := postgres.new_database(), create=True) as store, store.night_lock():
        with psycopg.connect(db) as connection:
            connection.execute(
                "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity "
                "WHERE datname = current_database() AND pid != pg_backend_pid()"
            )
        with pytest.raises(CensusError, match="lock was lost"), store.write():
            pass


def test_a_user_without_rights_gets_one_line(postgres):
    with Store.open(db := postgres.new_database(), create=True) as store, store.write() as connection:
        connection.execute(text("CREATE ROLE stranger LOGIN"))
    with pytest.raises(CensusError, match="permission denied"):
        Store.open(db.replace("census@", "stranger@"))


def test_the_server_gives_up_a_silent_machine_within_a_minute(postgres):
    with Store.open(postgres.new_database(), create=True) as store, store.read() as connection:
        idle, pause, count = (
            int(connection.scalar(text(f"SHOW tcp_keepalives_{n}"))) for n in ("idle", "interval", "count")
        )
    assert 0 < idle + pause * count <= 60


def test_many_may_make_one_store_at_once(db):
    def make(_):
        with Store.open(db, create=True) as store:
            return store.is_current()

    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(make, range(4)))


@pytest.mark.parametrize("password", ["se@greto", "se@gre/to", "se@gre?to=1"])
def test_an_unescaped_password_is_not_quoted(password):
    with pytest.raises(InputError, match="percent-encoded") as refusal:
        Store.attach(f"postgresql://census:{password}@127.0.0.1/census")
    assert "gre" not in str(refusal.value).replace("PostgreSQL", "")
