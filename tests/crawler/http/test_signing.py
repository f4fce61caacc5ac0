"""The vectors are those of draft-meunier-webbotauth-httpsig-protocol-02, with the test key of RFC 9421, B.1.4."""

import base64
import json
import re
import time

import pytest
from click.testing import CliRunner
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from crawler.core.errors import InputError
from crawler.core.settings import CrawlSettings
from crawler.http.signing import RequestSigner, SigningKey
from registry.cli.commands.signing_key import command
from support.crawling import site_of, visit
from support.web import redirect

KEY = SigningKey(
    Ed25519PrivateKey.from_private_bytes(base64.urlsafe_b64decode("n4Ni-HpISpVObnQMW0wOhCKROaIKqKtW_2ZYb2p9KcU="))
)
AGENT = "https://signature-agent.test"
URL = "https://example.com/foo?param=Value"


def test_the_drafts_vector_of_the_string_form():
    nonce = "e8N7S2MFd/qrd6T2R3tdfAuuANngKI7LFtKYI/vowzk4lAZYadIX6wW25MwG7DCT9RUKAJ0qVkU0mEeLElW1qg=="
    assert RequestSigner(KEY, AGENT, "string").sign(URL, "sig2", 1735689600, 1735693200, nonce) == {
        "Signature-Agent": f'"{AGENT}"',
        "Signature-Input": 'sig2=("@authority" "signature-agent");created=1735689600'
        ';keyid="poqkLGiymh_W0uP6PZFw-dvez3QJT5SolqXBCW38r0U";alg="ed25519";expires=1735693200'
        f';nonce="{nonce}";tag="web-bot-auth"',
        "Signature": "sig2=:jdq0SqOwHdyHr9+r5jw3iYZH6aNGKijYp/EstF4RQTQdi5N5YYKrD+mCT1HA1nZDsi6nJKuHxUi/5Syp3rLWBA==:",
    }


def test_the_drafts_vector_of_the_dictionary_form():
    # The vector's label is sig2, though the draft wants the member's name there. A label is not signed.
    nonce = "n9p433xm+NJ3ph3upfBIGmsuwHw387YV7Q/F+6BSpGCVjYCqQw6rznNA8PVVLySrAWsv0hQtFioQb6E1YsauiA=="
    headers = RequestSigner(KEY, AGENT, "dictionary").sign(URL, "agent2", 1735689600, 4889289600, nonce)
    assert headers["Signature-Agent"] == f'agent2="{AGENT}"'
    assert headers["Signature"] == (
        "agent2=:RdNFx5Bj6au3YgAMQL/RzmUlZE8QZLIaXGRpw985hWnwPfMxT228NMk6ehRS1PSl4e8PhbNZACSanGdhEwYCCg==:"
    )


def test_the_drafts_vector_of_a_signed_directory():
    _, headers = KEY.directory(AGENT, 1735689600, 4889289600)
    assert headers["Content-Digest"] == "sha-256=:CADMT2aBdV/rqQr/NIru64ERQkCobVvllA4V0fLFDu0=:"
    assert headers["Signature"] == (
        "binding=:l6P8R67tm3kujAxbHWio7ll01qrEZ0dKD/WWlGhNYEmTnFZM8Wt0VQ9zqGfvo7T/UMkBxsigzChM1Gpz7gOVBg==:"
    )


def make_key(folder):
    arguments = [str(folder / "key.pem"), "--signature-agent", AGENT, "--publish", str(folder / "public")]
    result = CliRunner().invoke(command, arguments, catch_exceptions=False)
    assert (folder / "key.pem").read_text().splitlines()[1] not in result.output
    (published,) = json.loads((folder / "public/.well-known/http-message-signatures-directory").read_text())["keys"]
    return published


def test_the_key_is_private_and_is_never_replaced(tmp_path):
    published = make_key(tmp_path)
    assert "d" not in published and (tmp_path / "key.pem").stat().st_mode & 0o077 == 0
    assert make_key(tmp_path) == published


async def test_every_request_verifies_with_the_published_key(web, tmp_path):
    published = make_key(tmp_path)
    web.add("a.it", {"/": redirect("http://b.it/")})
    web.add("b.it", site_of("/a"))
    start = time.time()
    await visit(web, settings={"signing_key": tmp_path / "key.pem", "signature_agent": AGENT})
    public = Ed25519PublicKey.from_public_bytes(base64.urlsafe_b64decode(published["x"] + "="))
    assert {asked.path for asked in web.requests} >= {"/robots.txt", "/", "/a"}
    for headers in (asked.headers for asked in web.requests):
        parameters = headers["signature-input"].removeprefix("sig1=")
        base = f'"@authority": {headers["host"]}\n"signature-agent": "{AGENT}"\n"@signature-params": {parameters}'
        public.verify(base64.b64decode(headers["signature"].split(":")[1]), base.encode())
        created, expires = map(int, re.findall(r";(?:created|expires)=(\d+)", parameters))
        assert created <= time.time() and start < expires and published["kid"] in parameters


def test_a_bad_key_is_refused_without_being_quoted(tmp_path):
    text = "-----BEGIN PRIVATE KEY-----\nsecret\n-----END PRIVATE KEY-----"
    (tmp_path / "key.pem").write_text(text)
    for path in (tmp_path / "key.pem", tmp_path / text):
        with pytest.raises(InputError) as refusal:
            RequestSigner.from_settings(CrawlSettings(signing_key=path, signature_agent=AGENT))
        assert "secret" not in str(refusal.value)
