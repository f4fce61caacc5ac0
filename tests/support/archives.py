"""Small WARC and CDX files, written by hand so that the product's own writer proves nothing about its reader."""

import base64
import gzip
import hashlib
import uuid

WINE = """<html lang="it"><title>Cantina Poggio</title><h1>I nostri vini</h1><p>La nostra cantina produce vino rosso e
vino bianco dalle uve dei nostri vigneti. Dopo la vendemmia il vino matura in botti di rovere. Venite in cantina per una
degustazione dei vini: sangiovese, merlot e spumante, tutti imbottigliati dalla nostra azienda vinicola.</p>
<a href="/vini.html">Vini</a> <a href="/vigneti.html">Vigneti</a></html>"""


def inner_page(title):
    return f"<html lang='it'><title>{title}</title><p>{title}: {'il vino della nostra cantina e le sue uve. ' * 12}</p>"


def http(body=b"", status=200, **headers):
    body = body.encode() if isinstance(body, str) else body
    given = {"content_type": "text/html; charset=utf-8", **headers}
    lines = [f"HTTP/1.1 {status} X", *(f"{name.replace('_', '-').title()}: {value}" for name, value in given.items())]
    return "\r\n".join([*lines, "", ""]).encode("latin-1") + body


def digest(body):
    return "sha1:" + base64.b32encode(hashlib.sha1(body.encode()).digest()).decode()


def record(url, block, date="2014-03-01T10:00:00Z", kind="response", version="1.0", **headers):
    given = {"record_id": f"<{uuid.uuid4().urn}>", "type": kind, "target_uri": url, "date": date, **headers}
    lines = [f"WARC/{version}", *(f"WARC-{name.replace('_', '-').title()}: {value}" for name, value in given.items())]
    return "\r\n".join([*lines, f"Content-Length: {len(block)}", "", ""]).encode() + block + b"\r\n\r\n"


def write_warc(path, records, packing="members"):
    """`packing` is plain, members (one a record), whole (one in all) or blocks (cut anywhere)."""
    data = b"".join(records)
    pieces = {"members": records, "whole": [data], "blocks": [data[at : at + 500] for at in range(0, len(data), 500)]}
    path.write_bytes(data if packing == "plain" else b"".join(gzip.compress(p, mtime=0) for p in pieces[packing]))
    return path


def cdx_line(url, time="20140301100000", media_type="text/html", status=200):
    return f"key {time} {url} {media_type} {status} DIGEST - - 100 0 a.warc.gz\n"


def write_cdx(path, lines):
    path.write_text("".join(lines), "utf-8")
    return path
