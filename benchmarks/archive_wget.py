"""Do the WARC files of a web give the same categories as a live night on it?

    python benchmarks/archive_wget.py LIST NAMESERVER FOLDER

For a test web on loopback, as root: wget finds the sites through a hosts file in a mount namespace of its own.
"""

import json
import subprocess
import sys
from ipaddress import ip_address
from pathlib import Path
from typing import Any

import dns.exception
import dns.resolver

WGET = "wget -q -r -l 3 --tries 1 --timeout 10 --delete-after --compression auto --no-check-certificate"


def census(*arguments: object) -> str:
    return subprocess.run(["tld-census", *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True).stdout


def records(db: Path) -> dict[str, dict[str, Any]]:
    lines = census("export", "--db", db, "--format", "jsonl").splitlines()
    return {record["domain"]: record for record in map(json.loads, lines)}


def mirror(domains: list[str], nameserver: str, folder: Path) -> None:
    resolver, hosts = dns.resolver.Resolver(configure=False), {}
    address, _, port = nameserver.rpartition(":")
    resolver.nameservers, resolver.port = [address], int(port)
    for domain in domains:
        try:
            found = str(resolver.resolve(domain)[0])
        except dns.exception.DNSException:
            continue
        if ip_address(found).is_loopback:
            hosts[domain] = f"{found} {domain} www.{domain}\n"
    (folder / "hosts").write_text("".join(hosts.values()))
    script = (
        f'mount --bind hosts /etc/hosts && for name; do {WGET} --no-proxy --warc-file "$name" "http://$name/"; done'
    )
    subprocess.run(["unshare", "-m", "sh", "-c", script, "sh", *hosts], cwd=folder, check=False)


def main(listing: str, nameserver: str, scratch: str) -> None:
    folder = Path(scratch)
    (folder / "wget").mkdir(parents=True)
    network = "--nameserver", nameserver, "--networks", "127.0.0.0/8", "--delay", 0
    census("crawl", listing, "--db", folder / "live.db", "--warc", folder / "own", *network)
    live = {domain: record for domain, record in records(folder / "live.db").items() if record["category"]}
    mirror(Path(listing).read_text().split(), nameserver, folder / "wget")
    for writer in ("wget", "own"):
        census("archive", *(folder / writer).glob("*.warc.gz"), "--db", folder / f"{writer}.db")
        replayed = records(folder / f"{writer}.db")
        for field in ("category", "pages"):
            differ = [name for name, record in live.items() if replayed.get(name, {}).get(field) != record[field]]
            print(f"{writer}: same {field} for {len(live) - len(differ)} of {len(live)} sites", *differ[:10])


if __name__ == "__main__":
    main(*sys.argv[1:])
