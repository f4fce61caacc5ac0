"""Addresses that a night cannot finish."""

from registry.store import Store
from support.nights import WINE
from support.simulation import HOUR

HOST = "127.9.0.1"
WELCOME = "Benvenuti nel nostro sito: qui trovate la storia della famiglia, le novità e il modo per raggiungerci. " * 4


def add_sites(web, count, prefix="big", home=WINE * 2, address=HOST):
    menu = "".join(f'<li><a href="/pagina-{n}">Pagina {n}</a>' for n in range(11))

    def page(asked):
        text = home if asked.path == "/" else WINE
        return f"<title>{asked.host}</title><nav><ul>{menu}</ul></nav><p>{asked.host}{asked.path} {text}</p>"

    for n in range(count):
        web.add(f"{prefix}{n}.it", dict.fromkeys(["/", *(f"/pagina-{n}" for n in range(11))], page), address=address)


def whole(simulation, prefix=""):
    return {r["domain"] for r in simulation.records(prefix) if len(r["pages"]) == 10 and not r["partial"]}


def test_every_home_page_comes_first_and_later_nights_deepen(simulation):
    add_sites(simulation.web, 30)
    add_sites(simulation.web, 1, "small", address=None)
    row = simulation.night(lasts=30, crawling={"delay": 0.15})
    asked = simulation.asked_at(HOST)
    first_inner = next(n for n, one in enumerate(asked) if one.path.startswith("/pagina"))
    assert len({one.host for one in asked[:first_inner] if one.path == "/"}) == 30
    assert (row.ending, row.done, row.active, row.troubles) == ("complete", 31, 31, [])
    assert whole(simulation, "small") and 4 <= len(first := whole(simulation, "big")) < 10
    assert simulation.count("partial", "big")[True] == 30 - len(first)

    simulation.night(lasts=30, crawling={"delay": 0.15})
    assert first < whole(simulation, "big") and len(whole(simulation, "big")) >= 2 * len(first) - 1


def test_the_least_certain_sites_are_deepened_first_and_that_is_no_change_in_the_web(simulation):
    add_sites(simulation.web, 27)
    add_sites(simulation.web, 3, "vague", WELCOME)
    simulation.night(lasts=30, crawling={"delay": 0.15})
    assert len(whole(simulation, "vague")) == 3
    assert simulation.count("category") == {"wine": 30}
    with Store.open(simulation.db) as store, store.read() as connection:
        causes = connection.exec_driver_sql("SELECT cause FROM history WHERE domain = 'vague0.it' ORDER BY id")
        assert list(causes.scalars()) == ["web", "model"]


def test_sites_keep_their_ten_pages_where_there_is_time(simulation):
    add_sites(simulation.web, 12)
    simulation.night(lasts=8 * HOUR, crawling={"delay": 0.25})
    assert len(whole(simulation)) == 12 and len(simulation.asked_at(HOST)) == 12 * 11


def test_an_address_too_full_even_for_its_home_pages_is_gone_round_and_then_deepened(simulation):
    add_sites(simulation.web, 60)
    reached = []
    for _ in range(3):
        row = simulation.night(lasts=16, crawling={"delay": 0.15})
        reached.append((simulation.count("status")["active"], len(whole(simulation))))
    assert row.ending == "deadline" and [host["address"] for host in row.full_addresses] == [HOST]
    assert reached[0][0] >= 30 and reached[0][1] == 0
    assert reached[1][0] == 60 and reached[2][1] > reached[1][1]
