import asyncio
import json
import time
from dataclasses import replace
from ipaddress import ip_network

import pytest

from crawler.core.errors import CensusError, InputError
from crawler.core.settings import CrawlSettings, HostAgreement
from crawler.http.signing import SigningKey
from crawler.politeness.optout import OptOut
from registry.core.settings import NightSettings
from registry.engine.distributed import absence, optouts, roster, waiting
from registry.engine.distributed.link import RedisLost, connect, server_name
from registry.engine.distributed.terms import adopt, check_versions, state_terms, versions_of
from registry.store import Store
from support.servers import Redis, free_port

NIGHT = CrawlSettings(
    nameserver="192.0.2.53:53",
    networks=(ip_network("192.0.2.0/24"),),
    contact="https://registro.example/",
    delay=1.5,
    max_rate=10.0,
    agreements=(HostAgreement(ip_network("2001:db8::/32"), 0.1, 4),),
)
TERMS = json.loads(json.dumps(state_terms(NIGHT, NightSettings(known_names=("a.it",), unseen_nights=5), "model-1")))


def test_a_worker_keeps_the_nights_manners_and_its_own_resolver(caplog):
    assert adopt(TERMS, CrawlSettings()) == (NIGHT, NightSettings(known_names=("a.it",), unseen_nights=5))
    assert not caplog.messages
    own = CrawlSettings(nameserver="127.0.0.1:53", delay=0.0)
    assert adopt(TERMS, own)[0] == replace(NIGHT, nameserver="127.0.0.1:53")
    assert caplog.messages == ["--delay is ignored: every worker keeps the night's"]
    with pytest.raises(InputError, match=r"--networks are not the night's \(192.0.2.0/24\)"):
        adopt(TERMS, CrawlSettings(networks=(ip_network("10.0.0.0/8"),)))


def test_another_release_model_or_dictionary_is_refused(tmp_path):
    (tmp_path / "parking.txt").write_text("in vendita")
    for subject, ours in (
        ("release", {**TERMS["versions"], "release": "0.9"}),
        ("model", versions_of(NIGHT, "model-2")),
        ("dictionaries", versions_of(replace(NIGHT, dictionaries=tmp_path), "model-1")),
    ):
        with pytest.raises(InputError, match=f"refused: it has {subject} {ours[subject]}, and the night has"):
            check_versions(TERMS, ours)


def test_a_worker_needs_the_nights_signing_key_which_is_never_shared(tmp_path):
    SigningKey.create(tmp_path / "night.pem")
    pem = (tmp_path / "night.pem").read_text()
    (tmp_path / "copy.pem").write_text(pem)
    night = replace(NIGHT, signing_key=tmp_path / "night.pem", signature_agent="https://bot.test")
    shared = json.dumps(state_terms(night, NightSettings(), "model-1"))
    assert pem.splitlines()[1] not in shared
    own = CrawlSettings(signing_key=tmp_path / "copy.pem")
    check_versions(json.loads(shared), versions_of(own, "model-1"))
    assert adopt(json.loads(shared), own)[0] == replace(night, signing_key=own.signing_key)
    with pytest.raises(InputError, match="it has signing key none"):
        check_versions(json.loads(shared), versions_of(CrawlSettings(), "model-1"))


async def test_opt_outs_reach_a_worker_and_a_broken_file_only_adds(redis_server, tmp_path, monkeypatch):
    monkeypatch.setattr("crawler.politeness.optout.RELOAD_SECONDS", 0.0)
    theirs, own = tmp_path / "theirs.txt", tmp_path / "own.txt"
    own.write_text("nostro.it\n")
    theirs.write_text("")
    publisher, copy = optouts.Publisher(theirs), optouts.Copy(tmp_path, own)

    async def after(text):
        theirs.write_text(text, "utf-16")
        await publisher.publish(link, "shift")
        await copy.update(link, "shift")
        return [name for name in ("nostro.it", "uno.it", "due.it") if name in copy.path.read_text().split()]

    async with connect(redis_server.url) as link:
        assert await after("uno.it\r\n") == ["nostro.it", "uno.it"]
        assert await after("due.it\r\n# changed\r\n") == ["nostro.it", "due.it"]
        assert await after("uno.it\r\n999.1.1.1/40\r\n") == ["nostro.it", "uno.it", "due.it"]
    assert OptOut(copy.path).has_host("www.due.it")


@pytest.mark.parametrize(
    "url",
    [
        "localhost:6379",
        "http://host",
        "redis://:seg/reto@host",
        "redis://:1#segreto@host",
        "redis://host/one",
        "redis://host?x=1",
    ],
)
def test_a_bad_url_is_refused_without_its_password(url):
    with pytest.raises(InputError, match="--redis takes") as refusal:
        server_name(url)
    assert "reto" not in str(refusal.value)


async def test_a_wrong_password_or_an_evicting_redis_is_not_waited_for():
    with Redis("--requirepass", "giusta/1", "--maxmemory", "1gb", "--maxmemory-policy", "allkeys-lru") as server:
        for password, cause in (("segreto", "password"), ("giusta%2F1", "noeviction")):
            with pytest.raises(CensusError, match=cause) as failure:
                async with connect(f"redis://:{password}@127.0.0.1:{server.port}"):
                    pass
            assert not isinstance(failure.value, RedisLost)
            assert password not in str(failure.value)


async def test_a_member_is_gone_only_when_it_can_no_longer_be_asking(redis_server, monkeypatch):
    monkeypatch.setattr(absence, "GRACE_SECONDS", 0.0)
    async with connect(redis_server.url) as link:
        await link.appear("present")
        async with connect(redis_server.url) as killed:
            await killed.appear("killed")
        members = {**dict.fromkeys(("present", "killed", "silent"), link.life), "of-old": "another life"}
        while len(gone := await absence.Absences().gone(link, members)) < 2:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        assert gone == ["killed", "silent"]
        await link.ask("FLUSHALL")
        async with connect(redis_server.url) as emptied:
            assert await absence.Absences().gone(emptied, members) == []


def test_nobody_joins_a_closed_shift_or_stores_once_struck_off(db):
    shift = roster.Shift("shift", 1, "life", TERMS)
    with Store.open(db, create=True) as store, store.write() as connection:
        roster.open_shift(connection, shift)
        assert roster.join(connection, shift, "early")
        assert roster.close_shift(connection) == shift
        assert not roster.join(connection, shift, "late")
        assert roster.is_member(connection, "early")
        assert roster.strike_off(connection, "early")
        assert not roster.is_member(connection, "early")


async def test_a_worker_makes_no_store_and_says_what_it_waited_for(db, redis_server, tmp_path, monkeypatch):
    monkeypatch.setattr(waiting, "STRANGE_SECONDS", 0.0)

    async def wait(url, patience=0.0):
        copy = optouts.Copy(tmp_path, None)
        await waiting.Waiting(store, url, copy, patience=patience, started=time.time()).next_shift()

    with Store.attach(db) as store:
        with pytest.raises(CensusError, match=r"no night with --redis is running on .*; gave up after 0 s"):
            await wait(redis_server.url)
        with pytest.raises(CensusError, match=r"Redis at 127.0.0.1:\d+: .*; gave up"):
            await wait(f"redis://127.0.0.1:{free_port()}")
        assert not store.is_current()
        with Store.open(db, create=True) as crawls, crawls.night_lock():
            with crawls.write() as connection:
                roster.open_shift(connection, roster.Shift("shift", 1, "another server", TERMS))
            with pytest.raises(InputError, match="night 1 does not use Redis at"):
                await wait(redis_server.url, 60.0)
