import gzip
from ipaddress import IPv4Address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.core.errors import InputError
from registry.formats.asn_table import read_asn_table
from registry.store.networks import Network

TABLE = """\
1.0.0.0\t1.0.0.255\t13335\tUS\tCLOUDFLARENET
1.0.1.0\t1.0.3.255\t0\tNone\tNot routed
62.149.128.0\t62.149.191.255\t31034\tIT\tSocietà "Uno", S.p.A.
2001:db8::\t2001:db8:ffff:ffff:ffff:ffff:ffff:ffff\t64500\tNone\tSEI
"""
ITALIAN = Network(31034, 'Società "Uno", S.p.A.', "IT")
EXPECTED = {
    "0.255.255.255": Network(),
    "1.0.0.0": Network(13335, "CLOUDFLARENET", "US"),
    "1.0.1.0": Network(),
    "62.149.191.255": ITALIAN,
    "62.149.192.0": Network(),
    "2001:db8::1": Network(64500, "SEI", None),
    "2001:db9::": Network(),
}


@pytest.mark.parametrize(
    "saved",
    [
        TABLE.encode(),
        gzip.compress(TABLE.encode()),
        TABLE.replace("\n", "\r\n").encode("utf-16"),
        ("Networks\n\nfirst;last;asn;country;name\n" + TABLE.replace("\t", ";").replace("13335", "AS13335")).encode(),
        "".join(reversed(TABLE.replace("1.0.0.0\t1.0.0.255", "16777216\t16777471").splitlines(True))).encode(),
    ],
    ids=["plain", "gzip", "utf-16", "header", "unsorted numbers"],
)
def test_ranges_are_read_however_they_were_saved(tmp_path, saved):
    (path := tmp_path / "table").write_bytes(saved)
    table = read_asn_table(path)
    assert {address: table(address) for address in EXPECTED} == EXPECTED


@given(st.sets(st.tuples(st.integers(0, 30), st.integers(0, 12)), min_size=1, max_size=8))
def test_of_overlapping_ranges_the_latest_to_start_holds(tmp_path_factory, spans):
    ranges = [(first, first + size, asn) for asn, (first, size) in enumerate(spans, 1)]
    path = tmp_path_factory.mktemp("table") / "table.tsv"
    path.write_text("".join(f"{IPv4Address(first)}\t{IPv4Address(last)}\t{asn}\n" for first, last, asn in ranges))
    table = read_asn_table(path)
    for number in range(45):
        around = [(first, -last, asn) for first, last, asn in ranges if first <= number <= last]
        assert table(str(IPv4Address(number))).asn == (max(around)[2] if around else None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no routed range"),
        ("example.it\n", "no routed range"),
        ("1.0.0.0/24,13335,NAME\n", "line 1: '1.0.0.0/24' is not an IP address"),
        (TABLE + "1.0.9.0\t1.0.8.0\t1\tIT\tX\n", "line 5: the range ends before"),
        (TABLE + "1.0.9.0\t1.0.9.9\tIT\t1\tX\n", "line 5: 'IT' is not an AS number"),
        (TABLE + "1.0.9.0\t1.0\n", "line 5: there are fewer than three"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(tmp_path, text, cause):
    (path := tmp_path / "table.tsv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_asn_table(path)


def write_mmdb(path, entry, version=6):
    from mmdb_writer import MMDBWriter
    from netaddr import IPSet

    writer = MMDBWriter(ip_version=version, ipv4_compatible=version == 6, database_type="Test")
    writer.insert_network(IPSet(["62.149.128.0/18", "192.0.2.0/25", *["2001:db8::/32"] * (version == 6)]), entry)
    writer.to_db_file(str(path))
    return path


@pytest.mark.parametrize(
    ("entry", "country"),
    [
        ({"autonomous_system_number": 31034, "autonomous_system_organization": ITALIAN.name}, None),
        ({"asn": "AS31034", "as_name": ITALIAN.name, "country": "Italy", "country_code": "IT"}, "IT"),
    ],
)
@pytest.mark.parametrize("version", [4, 6])
def test_the_usual_mmdb_editions_are_read(tmp_path, entry, country, version):
    path = write_mmdb(tmp_path / "asn.mmdb", entry, version)
    (packed := tmp_path / "asn.mmdb.gz").write_bytes(gzip.compress(path.read_bytes()))
    found = ITALIAN._replace(country=country)
    for table in map(read_asn_table, (path, packed)):
        assert [table(f"192.0.2.{last}") for last in (1, 200, 2)] == [found, Network(), found]
        assert (table("62.149.128.1"), table("2001:db8::1")) == (found, found if version == 6 else Network())


def test_an_mmdb_file_without_networks_or_cut_short_is_refused(tmp_path):
    path = write_mmdb(tmp_path / "country.mmdb", {"country": {"iso_code": "IT"}})
    with pytest.raises(InputError, match="no AS numbers"):
        read_asn_table(path)
    for damaged in (path.read_bytes()[:-20], path.read_bytes()[300:], path.read_bytes()[:300]):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match=r"country\.mmdb"):
            read_asn_table(path)
