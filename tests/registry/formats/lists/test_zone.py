import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.core.errors import InputError

SIGNED = """\
; File written by a signer; (with a note
$TTL 1d
$ORIGIN it.
@ 3600 IN SOA dns.nic.it. hostmaster.nic.it. (
        2024010101 ; serial
        10800 900 604800 3600 )
      NS dns.nic.it.
      TXT "not ( a record; x.it. NS y.it."
dns.nic A 192.0.2.1
Pane  IN 3600 NS ns1.pane
      IN 3600 NS ns2.hosting.example. ; second
ns1.pane A 192.0.2.2
vino.it. 3600 DS 1 8 2 ( AB
  CD )
  3600 ns ns.hosting.example.
0P9MHAVEQVM6T7VBL5LOP2U3T2RP3TOM NSEC3 1 1 0 - ( 2T7B4G4VSA5SMI47K61MV5BV1A22BOJR
      NS DS )
      RRSIG NS 8 2 3600 20240101000000 20230101000000 1 it. AAAA
123 NS ns.hosting.example.
ns ( IN
   NS ns.hosting.example. )
$ORIGIN mi
forno NS ns.hosting.example.
$ORIGIN .
xn--strae-oqa.it NS ns.hosting.example.
"""
DELEGATED = ["pane.it", "vino.it", "123.it", "ns.it", "forno.mi.it", "xn--strae-oqa.it"]


def domains(result):
    return [entry.domain for entry in result[0]], result[1]


@pytest.mark.parametrize("pack", [str.encode, lambda text: gzip.compress(text.replace("\n", "\r\n").encode("utf-16"))])
def test_only_delegations_are_read(read, pack):
    assert domains(read(pack(SIGNED))) == (DELEGATED, {})


@pytest.mark.parametrize(
    "zone",
    [
        "example.it. 1 IN SOA a.it. b.it. 1 2 3 4 5\nexample.it. 1 IN NS a.it.\npane.it. 1 IN NS a.it.\n",
        "it. SOA a.it. b.it. 1 2 3 4 5\npane NS a\n",
        "$ORIGIN it.\n@ NS a\npane NS a\n",
        "pane.it\tns\tns1.hosting.it\npane.it\tns\tns2.hosting.it\nns1.hosting.it\ta\t192.0.2.1\n",
    ],
)
def test_a_zone_need_not_have_both_origin_and_soa(read, zone):
    assert domains(read(zone)) == (["pane.it"], {})


def test_a_zone_that_does_not_say_its_name_is_refused(read):
    with pytest.raises(InputError, match=r"line 1: .*\$ORIGIN it\."):
        read("@ SOA a.it. b.it. 1 2 3 4 5\npane.mi NS a.it.\n")


def test_bad_lines_are_named_and_swallow_nothing(read):
    zone = "$ORIGIN it.\n$INCLUDE more\nwhat is this\na_b NS x.\nq DS ( 1\npane NS x.\nwww.vino NS x.\nmi NS x.\nz NS\n"
    found, bad = domains(read(zone))
    assert (found, list(bad)) == (["pane.it"], [2, 3, 4, 5, 7, 8, 9])
    assert "below the registered domain vino.it" in bad[7]


def test_a_table_with_a_column_headed_ns_is_no_zone(read):
    assert domains(read("domain\tNS\tA\npane.it\tns.x.it\t192.0.2.1\n")) == (["pane.it"], {})


_lines = st.tuples(
    st.sampled_from(["{}", "{}.it.", "{}.IT."]),
    st.from_regex(r"x[a-z0-9]{2,5}9", fullmatch=True),
    st.sampled_from(["", "IN", "60", "60 IN", "in 1h"]),
    st.sampled_from(["NS a.b.", "ns ( a.b.\n )", "A 192.0.2.1", 'TXT "; ( \\" NS"', "NSEC z (\n NS DS )"]),
    st.sampled_from(["", ' ; ( "note', "\n\n", "\n TXT a"]),
)


@given(st.lists(_lines, max_size=8))
def test_every_way_to_write_a_record_reads_alike(read, lines):
    zone = "".join(f"{form.format(name)}\t{middle} {data}{end}\n" for form, name, middle, data, end in lines)
    found, bad = domains(read("$ORIGIN it.\n" + zone))
    assert (set(found), bad) == ({f"{line[1]}.it" for line in lines if line[3].upper().startswith("NS ")}, {})
