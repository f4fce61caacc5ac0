import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.core.errors import InputError
from crawler.politeness.optout import OptOut

TEXT = "Domain;Note\nhttps://WWW.Caffè.it/\n*.b.it;3 March\n192.0.2.9/24\n2001:db8::/32\n10.0.0.5 - 10.0.0.9\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_entries_however_saved(tmp_path, encoding):
    (path := tmp_path / "out.txt").write_text(TEXT, encoding, newline="\r\n")
    opt_out = OptOut(path)
    assert [opt_out.has_host(x) for x in ("xn--caff-8oa.it", "shop.b.it", "b.it", "ab.it")] == [True] * 3 + [False]
    assert all(map(opt_out.has_address, ("192.0.2.255", "2001:db8:5::1", "10.0.0.9")))
    assert {"b.it", "192.0.2.0/24", "2001:db8::/32"} < set(opt_out.entries())
    assert not any(map(opt_out.has_address, ("192.0.3.0", "2001:db9::1", "10.0.0.10")))


@pytest.mark.parametrize("line", ["192.0.2.0/33", "not a name", "300.1.1.1"])
def test_a_bad_line_stops_the_start(tmp_path, line):
    (path := tmp_path / "out.txt").write_text(f"a.it\n{line}\n")
    with pytest.raises(InputError, match="line 2"):
        OptOut(path)


def test_a_bad_or_missing_file_during_a_night_only_adds(tmp_path, caplog):
    (path := tmp_path / "out.txt").write_text("a.it\n")
    opt_out = OptOut(path, clock=iter(range(0, 9999, 10)).__next__)
    path.write_text("oops\nb.it\n")
    assert opt_out.has_host("a.it") and opt_out.has_host("b.it") and "line 1" in caplog.text
    path.unlink()
    assert opt_out.has_host("a.it")
    path.write_text("b.it\n")
    assert not opt_out.has_host("a.it")


def test_a_table_with_a_title_and_its_names_in_a_later_column(tmp_path):
    (path := tmp_path / "out.csv").write_text("Richieste ricevute\n\nData;Dominio\n14/03/2026;a.it\n")
    assert OptOut(path).has_host("a.it")
    path.write_text("Data;Dominio\n14/03/2026;a,it\n")
    with pytest.raises(InputError, match="line 2: 'a' is not"):
        OptOut(path)


@pytest.mark.parametrize(
    "text",
    [
        "a.it,2026-03-14,hosting.it,192.0.2.1\nb.it;https://tickets.registro.it/7\n",
        "Domain,Host,IP,Note\na.it,hosting.it,192.0.2.1,see c.it\nb.it,,,\n",
        'Name;Registrar;Dominio;Data\n"Rossi; Mario";hosting.it;a.it;14.03.2026\nmario.rossi;;b.it;\n',
        "Ticket\tProvider\tDomain name\n\thosting.it\ta.it\nb.it\n",
        'Date,Domains\n2026-03-14,"a.it, b.it"\n',
        "Asked by,Website\nhosting.it,https://www.a.it/\nhosting.it,b.it\n",
    ],
)
def test_other_columns_opt_nobody_out(tmp_path, text):
    (path := tmp_path / "out.csv").write_text(text)
    assert OptOut(path).entries() == ["a.it", "b.it"]


def test_domains_and_networks_may_each_have_a_column(tmp_path):
    (path := tmp_path / "out.csv").write_text("domain,network\na.it,\n,192.0.2.0/24\nb.it,198.51.100.0/24\n")
    assert OptOut(path).entries() == ["192.0.2.0/24", "198.51.100.0/24", "a.it", "b.it"]


PIECES = ["domain", "a.it", "1.2.3.4", "::1", "::", "/", "/8", "-", " - ", ";", "\n", "*.", "#", "%", "xn--", "0"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4)))
def test_any_line_is_read_or_named_and_never_hides_another(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "any-opt-out.txt"
    path.write_text("".join(pieces) + "\nkept.it\n")
    try:
        assert OptOut(path).has_host("kept.it")
    except InputError as error:
        assert str(error).startswith(str(path))
