import gzip
import io
import sys
from datetime import date
from itertools import islice
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from publicsuffixlist import PSLFILE

from crawler.core.errors import InputError
from crawler.core.names import normalise, registered_domain
from registry.formats.lists import ListEntry, domain_of, read_list
from registry.formats.lists.dates import parse_date
from registry.formats.lists.entries import is_plain_domain
from support.workbooks import workbook

BARE = [ListEntry("pane.it"), ListEntry("vino.it")]
FULL = [ListEntry("pane.it", "Società Rossi", "Umbria", "2001-02-03"), ListEntry("vino.it", "R2", None, "2019-12-25")]


def test_text_as_people_write_it(read):
    entries, bad = read(
        "\ufeff# Our names; all, of them\r\n\r\n  WWW.Pane.IT.  \r\nhttps://vino.it:8080/a,b?c=d#e\r\n"
        "straße.it # not strasse.it, other.it\nwww.pane.mi.it\nmi.it\nbad..it\n192.0.2.1\ninfo@olio.it\npane.it,\n"
    )
    assert [entry.domain for entry in entries] == ["pane.it", "vino.it", "xn--strae-oqa.it", "pane.mi.it", "pane.it"]
    assert list(bad) == [7, 8, 9, 10]


@pytest.mark.parametrize(
    "content",
    [
        "Domain\npane.it\nvino.it",
        "1,pane.it\n2,vino.it\n",
        '#N/A,"a, b",pane.it\n#2,c,vino.it\n# 3,d,gone.it\n',
        "1 pane.it\n2   vino.it\n",
        "pane.it Panificio Rossi\nvino.it Cantina\n",
        "m.rossi;ns1.host.it;pane.it\ng.bianchi;ns1.host.it;vino.it\n",
        "Rank,Domain,TLD,IDN_Domain\n1,pane.it,it,pane.it\n2,vino.it,it,vino.it\n",
        "Registro.it\n\nsite;dominio\nforno.it;pane.it\ncantina.it;vino.it\n",
        "url,name\nhttps://rdap.example/1,pane.it\nhttps://rdap.example/2,vino.it\n",
        "id\tsito web\n1\thttp://pane.it/\n2\twww.vino.it\n",
        "pane.it # was forno.it, olio.it\nvino.it # was cantina.it, uva.it\n",
        gzip.compress(workbook([[1, "pane.it"], [2, "vino.it"]])),
    ],
    ids=range(12),
)
def test_the_domain_column_is_found(read, content):
    assert read(content) == (BARE, {})


@pytest.mark.parametrize(
    "content",
    [
        "domain,registrant,region,registration date\npane.it,Società Rossi,Umbria,2001-02-03\nvino.it,R2,,2019-12-25",
        "Elenco nomi\n;;;\nCreato il;Regione;Nome;Intestatario\n03/02/2001 10:00;Umbria;pane.it;Società  Rossi\n"
        "25/12/2019 0:00;NULL;vino.it;R2\n".encode("cp1252"),
        "# Domain\tOwner\tRegion\tCreated\npane.it\tSocietà Rossi\tUmbria\t2/3/01\nvino.it\tR2\t\t12/25/19".encode(
            "utf-16"
        ),
        workbook(
            [["Domain", "Registrant", "Region", "Created"], ["pane.it", "Società Rossi", "Umbria", date(2001, 2, 3)]],
            [["vino.it", "R2", None, date(2019, 12, 25)]],
        ),
    ],
    ids=range(4),
)
def test_registrant_region_and_date_are_kept(read, content, caplog):
    assert read(content) == (FULL, {})
    assert not caplog.text


def test_a_municipality_has_a_name_of_its_own(read):
    names = ["comune.cascina.pi.it", "cascina.pi.it", "gemeinde.kaltern.bz.it", "comune.roma.it"]
    others = ["www.comune.cascina.pi.it", "turismo.comune.cascina.pi.it", "sport.cascina.pi.it"]
    text = "\n".join([*names, *others, "comune.pane.it", "comune.a.co.uk"])
    zone = "$ORIGIN it.\n" + "".join(f"{name}. NS ns.a.it.\n" for name in names)
    assert {entry.domain for entry in read(text)[0]} == {*names, "pane.it", "a.co.uk"}
    assert [entry.domain for entry in read(zone)[0]] == names


def test_no_name_is_dropped_unseen(read):
    entries, bad = read("pane.it\nvino.it\na.it, b.it\nc.it d.it\n")
    assert (entries, list(bad)) == (BARE, [3, 4])


def test_a_sheet_of_notes_is_skipped_and_reported(read):
    entries, bad = read(workbook([["pane.it"], ["vino.it"]], [["Notes"], ["Ask at"], ["www.nic.it"]]))
    assert (entries, list(bad)) == (BARE, [1])


@pytest.mark.parametrize("content", ["a.it,b.it,c.it\n", "a.it b.it\nc.it d.it\n"])
def test_two_columns_of_domains_need_a_header(read, content):
    with pytest.raises(InputError, match="columns 1 and 2 both hold domains"):
        read(content)


def test_a_column_headed_domain_is_never_passed_over_for_the_name_servers(read):
    entries, bad = read("domain,tld,ns\npane,it,ns.host.it\n")
    assert (entries, list(bad)) == ([], [2])


def test_a_doubtful_or_unreadable_date_is_said_and_its_name_kept(read, caplog):
    entries, bad = read("domain;created\npane.it;03/02/2001\nvino.it;soon\n")
    assert ([entry.registered_on for entry in entries], bad) == (["2001-02-03", None], {})
    assert "line 2: '03/02/2001' is read as day, month, year" in caplog.text
    assert "line 3: 'soon' is not a date" in caplog.text


@given(
    st.dates(date(1985, 1, 1), date(2084, 12, 31)),
    st.sampled_from(["%Y-%m-%d", "%Y%m%d", "%Y/%m/%d", "%d/%m/%y", "%d.%m.%Y", "%d-%b-%y", "%a, %B %d, %Y"]),
    st.sampled_from(["", " 9:05", "T23:59:59.5+01:00", " 10.30.00"]),
)
def test_a_date_in_any_usual_form(day, form, time):
    assert parse_date(day.strftime(form) + time, True) == day.isoformat()


@pytest.mark.parametrize("text", ["36925", "3 febbraio 2001", "martedì 3 feb 2001", "20010203101500"])
def test_dates_of_spreadsheets_and_in_italian(text):
    assert parse_date(text, False) == "2001-02-03"


def test_standard_input_is_read_as_a_stream(monkeypatch):
    class Endless(io.RawIOBase):
        def readable(self):
            return True

        def readinto(self, buffer):
            buffer[:8] = b"pane.it\n"
            return 8

    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(Endless())))
    assert list(islice(read_list(Path("-"), print), 2000)) == BARE[:1] * 2000


_PIECES = [
    *("a.it", "www.b.mi.it", "straße.it", "xn--", "http://", "domain", "created", "registrant", "1/2/03", "99999", "²"),
    *("$ORIGIN", "it.", "@", "IN", "NS", "SOA", "60", "\ufeff", "\x1c", "\xa0", "\0", *' \t\n\n\n,;|"#().\\$'),
]


@given(
    st.sampled_from(["", "$ORIGIN it.\n", "domain,created,registrant\n"]),
    st.lists(st.sampled_from(_PIECES) | st.text(st.characters(codec="utf-8"), max_size=2), max_size=40),
)
def test_any_text_gives_registered_domains_or_a_clear_error(read, start, pieces):
    try:
        entries, _ = read(start + "".join(pieces))
    except InputError:
        return
    for entry in entries:
        assert domain_of(entry.domain) == entry.domain
        assert entry.registered_on is None or date.fromisoformat(entry.registered_on)
        assert "\0" not in (entry.registrant or "")


@pytest.mark.parametrize(
    "content",
    [
        "1,a.it,ns.x.it\n2,b.com,ns.y.it\n",
        "ns1.x.it,a.it\ndns.y.it,b.com\n",
        "registrar,name\nx.it,a.it\ny.it,b.com\n",
        "holder domain\nRossi a.it\nBianchi b.com\n",
    ],
)
def test_name_servers_and_registrars_are_not_the_list(read, content):
    entries, bad = read(content)
    assert ([entry.domain for entry in entries], bad) == (["a.it", "b.com"], {})


def test_a_name_with_a_space_is_a_bad_line_even_among_few_others(read):
    entries, bad = read("la cantina.it\nil forno.it\npane.it\n")
    assert (entries, list(bad)) == ([ListEntry("pane.it")], [1, 2])


def test_the_quick_way_agrees_with_every_rule_of_the_suffix_list():
    rules = [line for line in Path(PSLFILE).read_text(encoding="utf-8").splitlines() if line and line[0] != "/"]
    names = {".".join(["pane", *rule.lstrip("!").replace("*", "pane").split(".")][-2:]) for rule in rules}
    quick = set(filter(is_plain_domain, names | {"-a.it", "a-.it", "xn--zz.it", "a.it\n", "A.it"}))
    assert "pane.it" in quick
    assert [name for name in quick if registered_domain(normalise(name)) != name] == []
