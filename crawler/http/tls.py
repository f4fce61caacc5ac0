"""Two TLS contexts, each built once: one that checks certificates, and one that reads a site whatever it offers."""

import ssl
import warnings
from functools import cache
from typing import Any

VALID = "valid"
WRONG_NAME = "wrong-name"
UNKNOWN_ISSUER = "unknown-issuer"
MISSING_INTERMEDIATE = "missing-intermediate"
OLD_TLS = "old-tls"
OLD_CIPHERS = "old-ciphers"
UNCHECKED = "unchecked"
# By OpenSSL's verification code.
_FAULTS = {
    2: UNKNOWN_ISSUER,
    9: "not-yet-valid",
    10: "expired",
    18: "self-signed",
    19: UNKNOWN_ISSUER,
    20: UNKNOWN_ISSUER,
    21: UNKNOWN_ISSUER,
    62: WRONG_NAME,
    64: WRONG_NAME,
}
_LEGACY_SERVER_CONNECT = 0x4  # Python names it from 3.12.


@cache
def strict_context() -> ssl.SSLContext:
    context = ssl.create_default_context()
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # Python 3.13 sets it. Browsers do not.
    context.set_alpn_protocols(["http/1.1"])
    return context


@cache
def lenient_context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    context.options |= _LEGACY_SERVER_CONNECT
    context.set_ciphers("ALL:!aNULL:!eNULL:@SECLEVEL=0")
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        context.minimum_version = ssl.TLSVersion.TLSv1
    return context


def fault(refusal: OSError, session: ssl.SSLObject | None) -> str:
    """Why the strict context refused a server. `session` is the one that the lenient context then made."""
    if isinstance(refusal, ssl.SSLCertVerificationError):
        label = _FAULTS.get(refusal.verify_code, "invalid")
        return MISSING_INTERMEDIATE if label == UNKNOWN_ISSUER and session and _omits_its_issuer(session) else label
    if session is None or (cipher := session.cipher()) is None:
        return UNCHECKED
    if session.version() not in ("TLSv1.2", "TLSv1.3"):
        return OLD_TLS
    is_modern = any(cipher[0] == offered["name"] for offered in strict_context().get_ciphers())
    was_cut_off = isinstance(refusal, ConnectionError | ssl.SSLEOFError)
    return UNCHECKED if is_modern and was_cut_off else OLD_CIPHERS


def _omits_its_issuer(session: Any) -> bool:
    """Whether the issuer's certificate was not sent, though the site's own says where to download it.

    Browsers download it. Without that pointer, the case cannot be told from a private authority.
    """
    chain = [
        certificate.get_info() for certificate in session._sslobj.get_unverified_chain() or ()
    ]  # Public from 3.13.
    return bool(chain and chain[0].get("caIssuers")) and all(sent["subject"] != chain[0]["issuer"] for sent in chain)
