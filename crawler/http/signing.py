"""Web Bot Auth: Ed25519 signatures (RFC 9421) by which a platform can tell that a request is this crawler's.

It follows draft-meunier-webbotauth-httpsig-protocol-02. The profile covers two fixed components, so the signature base
is written out here, and `cryptography` signs it.
"""

import base64
import hashlib
import json
import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from crawler.core.clock import Clock
from crawler.core.errors import InputError
from crawler.core.settings import CrawlSettings

DIRECTORY_PATH = "/.well-known/http-message-signatures-directory"
DIRECTORY_TYPE = "application/http-message-signatures-directory+json"
VALID_SECONDS = 300
CLOCK_SKEW_SECONDS = 10  # Verifiers refuse a signature that their clock places in the future.
_MAX_KEY_BYTES = 10_000


class SigningKey:
    """An Ed25519 key. `id` is the JWK thumbprint of its public half, and is safe to show."""

    def __init__(self, private: Ed25519PrivateKey) -> None:
        self._private = private
        self._x = _base64url(private.public_key().public_bytes_raw())
        self.id = _base64url(hashlib.sha256(_json({"crv": "Ed25519", "kty": "OKP", "x": self._x})).digest())

    @classmethod
    def load(cls, path: Path) -> Self:
        """From a PEM file. No error quotes its content."""
        if "PRIVATE KEY" in str(path):
            raise InputError("--signing-key takes the path of a file, and not the key itself")
        try:
            with path.open("rb") as file:
                private = serialization.load_pem_private_key(file.read(_MAX_KEY_BYTES), password=None)
        except OSError as error:
            raise InputError(f"{path}: {(error.strerror or 'cannot be read').lower()}") from None
        except (ValueError, TypeError, UnsupportedAlgorithm):
            private = None
        if not isinstance(private, Ed25519PrivateKey):
            raise InputError(f"{path}: not an Ed25519 private key in PEM with no password; `signing-key` makes one")
        return cls(private)

    @classmethod
    def create(cls, path: Path) -> Self:
        """A new key, in a new file that only its owner can read."""
        private = Ed25519PrivateKey.generate()
        pem = private.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        try:
            with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
                file.write(pem)
        except OSError as error:
            raise InputError(f"{path}: cannot be written ({error.strerror})") from None
        return cls(private)

    def sign(self, label: str, components: Mapping[str, str], parameters: Mapping[str, str | int]) -> dict[str, str]:
        """The Signature-Input and Signature headers. `components` has each serialised identifier with its value."""
        listed = "".join(f";{name}={json.dumps(value)}" for name, value in parameters.items())
        signature_input = f"({' '.join(components)}){listed}"
        lines = (f"{name}: {value}" for name, value in {**components, '"@signature-params"': signature_input}.items())
        signature = base64.b64encode(self._private.sign("\n".join(lines).encode())).decode()
        return {"Signature-Input": f"{label}={signature_input}", "Signature": f"{label}=:{signature}:"}

    def directory(self, agent: str, created: int, expires: int) -> tuple[bytes, dict[str, str]]:
        """The key directory to publish at the origin `agent`, and the headers to serve it with."""
        body = _json({"keys": [{"kty": "OKP", "crv": "Ed25519", "kid": self.id, "x": self._x, "use": "sig"}]})
        digest = f"sha-256=:{base64.b64encode(hashlib.sha256(body).digest()).decode()}:"
        signature = self.sign(
            "binding",
            {'"@authority";req': _authority(agent), '"content-digest"': digest},
            {"created": created, "expires": expires, "keyid": self.id, "tag": "http-message-signatures-directory"},
        )
        return body, {"Content-Type": DIRECTORY_TYPE, "Content-Digest": digest, **signature}


class RequestSigner:
    """Makes the three headers of a signed request.

    `form` is that of Signature-Agent: `string`, which platforms take, or `dictionary`, which the draft now asks for.
    """

    def __init__(self, key: SigningKey, agent: str, form: str, clock: Clock = time.time) -> None:
        self._key, self._agent, self._form, self._clock = key, f'"{agent}"', form, clock

    @classmethod
    def from_settings(cls, settings: CrawlSettings) -> Self | None:
        """None where no key is given."""
        if settings.signing_key is None:
            if settings.signature_agent:
                raise InputError("--signature-agent needs --signing-key")
            return None
        key = SigningKey.load(settings.signing_key)
        if not settings.signature_agent:
            raise InputError("--signing-key needs --signature-agent, the https origin where its directory is published")
        return cls(key, settings.signature_agent, settings.signature_form)

    def headers(self, url: str) -> dict[str, str]:
        created = int(self._clock()) - CLOCK_SKEW_SECONDS
        return self.sign(url, "sig1", created, created + VALID_SECONDS, base64.b64encode(os.urandom(64)).decode())

    def sign(self, url: str, label: str, created: int, expires: int, nonce: str) -> dict[str, str]:
        header, component = self._agent, '"signature-agent"'
        if self._form == "dictionary":
            header, component = f"{label}={header}", f'{component};key="{label}"'
        signature = self._key.sign(
            label,
            {'"@authority"': _authority(url), component: self._agent},
            {
                "created": created,
                "keyid": self._key.id,
                "alg": "ed25519",
                "expires": expires,
                "nonce": nonce,
                "tag": "web-bot-auth",
            },
        )
        return {"Signature-Agent": header, **signature}


def _authority(url: str) -> str:
    return url.split("/", 3)[2]


def _json(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def _base64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")
