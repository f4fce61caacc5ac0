"""Two TLS contexts, each built once: one that checks certificates, and one that reads a site whatever it offers."""

import ssl
import warnings
from functools import cache

VALID = "valid"
WRONG_NAME = "wrong-name"
OLD_TLS = "old-tls"
# By OpenSSL's verification code.
_FAULTS = {
    2: "unknown-issuer",
    9: "not-yet-valid",
    10: "expired",
    18: "self-signed",
    19: "unknown-issuer",
    20: "unknown-issuer",
    21: "unknown-issuer",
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


def fault(error: OSError) -> str:
    """What was wrong with a server that the strict context refused and the lenient one accepts."""
    if isinstance(error, ssl.SSLCertVerificationError):
        return _FAULTS.get(error.verify_code, "invalid")
    return OLD_TLS
