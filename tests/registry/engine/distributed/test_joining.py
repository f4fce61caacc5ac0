import asyncio
import json
import time
from dataclasses import replace
from ipaddress import ip_network
from types import SimpleNamespace

import pytest

from crawler.core.errors import CensusError, InputError
from crawler.core.settings import CrawlSettings, HostAgreement
from crawler.http.signing import SigningKey
from registry.core.settings import NightSettings, Settings
from registry.engine.distributed.connection import RedisLost, check_redis, server_name
from registry.engine.distributed.shared_settings import adopt, check_versions, settings_to_share, versions_of
from registry.engine.distributed.worker import Worker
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
TERMS = json.loads(json.dumps(settings_to_share(NIGHT, NightSettings(), "model-1")))


def test_a_worker_keeps_the_nights_settings(caplog):
    assert adopt(TERMS, CrawlSettings()) == replace(NIGHT, nameserver=None)
    assert not caplog.messages
    own = CrawlSettings(nameserver="127.0.0.1:53", delay=0.0)
    assert adopt(TERMS, own) == replace(NIGHT, nameserver="127.0.0.1:53")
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
    shared = json.dumps(settings_to_share(night, NightSettings(), "model-1"))
    assert pem.splitlines()[1] not in shared
    own = CrawlSettings(signing_key=tmp_path / "copy.pem")
    check_versions(json.loads(shared), versions_of(own, "model-1"))
    assert adopt(json.loads(shared), own) == replace(night, signing_key=own.signing_key, nameserver=None)
    with pytest.raises(InputError, match="it has signing key none"):
        check_versions(json.loads(shared), versions_of(CrawlSettings(), "model-1"))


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
                await check_redis(f"redis://:{password}@127.0.0.1:{server.port}")
            assert not isinstance(failure.value, RedisLost)
            assert password not in str(failure.value)


def test_a_worker_makes_no_store_and_says_what_it_waited_for(db, redis_server):
    for url, cause in (
        (redis_server.url, r"no night with this --redis is running on .*; gave up after 0 s"),
        (f"redis://127.0.0.1:{free_port()}", r"Redis at 127.0.0.1:\d+: .*; gave up"),
    ):
        with Store.attach(db) as store, pytest.raises(CensusError, match=cause):
            worker = Worker(store, url, SimpleNamespace(wait=lambda: "model-1"), Settings(), 1)
            asyncio.run(worker.run(patience=0.0, started=time.time()))
    with Store.attach(db) as store:
        assert not store.is_current()
