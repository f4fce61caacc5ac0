"""Score the parking rules on default, error and block pages that Debian's packages ship, in some forty languages.

    apt-get download apache2-data nginx-common mini-httpd jetty9 squid-langpack e2guardian haproxy
    for package in *.deb; do dpkg-deb -x $package unpacked; done
    python benchmarks/parking_packages.py unpacked

Each page is read with status 200, which is harder than it would be served.
"""

import argparse
from collections import Counter
from pathlib import Path

from crawler.core.web import Response
from crawler.parsing.page import PageReader

KINDS = {
    "default pages": (
        "usr/share/apache2/default-site/index.html",
        "usr/share/nginx/html/index.html",
        "usr/share/mini-httpd/html/index.html",
        "usr/share/jetty9/default-root/index.html",
    ),
    "HAProxy errors": ("etc/haproxy/errors/*.http",),
    "Squid errors": ("usr/share/squid-langpack/*/ERR_ACCESS_DENIED", "usr/share/squid-langpack/*/ERR_CONNECT_FAIL"),
    "e2guardian blocks": ("etc/e2guardian/languages/*/template.html",),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("unpacked", type=Path)
    folder, reader = parser.parse_args().unpacked, PageReader()
    for kind, patterns in KINDS.items():
        files = {path.read_bytes() for pattern in patterns for path in folder.glob(pattern)}
        pages = (reader.read(Response("http://sito.it/", 200, (), file[file.find(b"<") :])) for file in files)
        statuses = Counter(page.not_a_site.status.value if page.not_a_site else "active" for page in pages)
        print(f"{kind:18} {len(files):3}  {dict(statuses.most_common())}")


if __name__ == "__main__":
    main()
