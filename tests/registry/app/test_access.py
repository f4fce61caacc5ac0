import re
import socket
import subprocess

import pytest

from crawler.core.errors import CensusError, InputError
from registry.app.server import listening, make_app
from registry.review.accounts import SIGN_IN_SECONDS
from registry.store import Store
from registry.store.accounts import list_reviewers, list_tokens
from support.commands import command_line, invoke


def addresses(app):
    """Every route, with a value for each of its variables."""
    values = {"name": "rossi.it", "batch": 1, "work": "review", "settlement": 1, "audit": 1}
    return [(route.method, route.resource.canonical.format(**values)) for route in app.router.routes()]


async def test_every_page_needs_a_sign_in_and_the_api_a_token(app):
    nobody, wrong = await app.client(), await app.client("tldc_wrong")
    reviewer, script = (await app.visitor("anna")).session, await app.client(app.reviewing.token())
    open_to_all = ("/sign-in", "/static/rossi.it", "/api/openapi.json")
    guarded = [(method, path) for method, path in addresses(app.app) if path not in open_to_all]
    assert len(guarded) > 30
    for method, path in guarded:
        is_api = path.startswith("/api/")
        for client in (nobody, wrong, reviewer if is_api else script):
            async with client.request(method, path, allow_redirects=False) as response:
                if is_api:
                    assert (response.status, response.headers["WWW-Authenticate"]) == (401, "Bearer"), path
                else:
                    assert (response.status, response.headers["Location"][:8]) == (303, "/sign-in"), path


async def test_no_form_is_taken_without_its_own_token(app):
    anna, bruno = await app.visitor("anna"), await app.visitor("bruno")
    own, forms = (
        anna.fields["csrf"],
        [path for method, path in addresses(app.app) if method == "POST" and "/api/" not in path],
    )
    assert len(forms) >= 6
    for path in forms:
        for token in ("", "è", bruno.fields["csrf"]):
            await anna.post(path, 403, csrf=token, answer="oil")
        await anna.post(path, 403, {"Sec-Fetch-Site": "same-site"}, csrf=own, answer="oil")
    assert app.reviewing.said("rossi.it") is None
    await anna.post("/domains/rossi.it", csrf=own, answer="oil")
    assert app.reviewing.said("rossi.it") == ("oil", "anna")


async def test_a_sign_in_leads_back_and_ends_by_time_signing_out_or_revoking(app):
    db, visitor = app.reviewing.store.name, await app.visitor()
    assert "reviewers add NAME" in visitor.text
    password = invoke("reviewers", "add", "Anna", "--db", db).strip()

    async def sign_in(status=200, name=" ANNA"):
        await visitor.get("/domains?status=parked")
        assert visitor.path.startswith("/sign-in")
        return await visitor.post(status=status, name=name, password=password)

    assert "do not match" in await sign_in(403, "bruno")
    assert "sale.it" in await sign_in()
    app.reviewing.waited += SIGN_IN_SECONDS
    await sign_in()
    await visitor.post("/sign-out")
    await sign_in()
    invoke("reviewers", "revoke", "anna", "--db", db)
    await sign_in(403)
    assert "revoked" in invoke("reviewers", "list", "--db", db)
    with pytest.raises(InputError, match="is or was a reviewer"):
        invoke("reviewers", "add", "anna", "--db", db)
    password = invoke("reviewers", "reset", "anna", "--db", db).strip()
    assert "sale.it" in await sign_in()


async def test_an_unknown_parameter_is_named_at_every_address(app):
    anna, script = await app.visitor("anna"), await app.client(app.reviewing.token())
    for method, path in addresses(app.app):
        if method == "GET" and not path.startswith(("/static", "/api/openapi")):
            async with (script if path.startswith("/api") else anna.session).get(f"{path}?colour=red") as response:
                assert (response.status, "colour" in await response.text()) == (400, True), path
    assert "did you mean min_group?" in await anna.get("/report?min-group=5", 400)


async def test_each_role_may_do_what_those_below_it_may_and_more(app):
    db, batch = app.reviewing.store.name, app.reviewing.batch()
    anna = await app.visitor("anna", "labeller")
    await anna.get(f"/batches/{batch}/review")
    await anna.post(answer="wine")
    assert app.reviewing.said("first.it") == ("wine", "anna")
    needs = {"reviewer": ["/labels.csv", "/report?format=csv"], "analyst": ["/visit"]}
    assert "takes the role reviewer, and yours is labeller" in await anna.post(f"/batches/{batch}/close", 403)
    for role, paths in needs.items():
        for path in paths:
            await anna.get(path, 403)
        invoke("reviewers", "set-role", "anna", role, "--db", db)
        for path in paths:
            await anna.get(path)
    invoke("reviewers", "add", "bruno", "--db", db)
    assert re.search(r"analyst +anna.*\nreviewer +bruno", invoke("reviewers", "list", "--db", db))


async def test_an_expired_sign_in_says_what_was_lost_and_leads_back(app):
    anna, password = await app.visitor(), app.reviewing.reviewer("anna")
    await anna.post(name="anna", password=password)
    await anna.get(screen := f"/batches/{app.reviewing.batch()}/review")
    app.reviewing.waited += SIGN_IN_SECONDS
    assert "has expired" in await anna.post(answer="wine", note="vigne & cantina")
    text = await anna.post("/sign-in", name="anna", password=password)
    assert anna.path.startswith(screen) and "was not saved" in text and "vigne & cantina" in text

    app.reviewing.waited += SIGN_IN_SECONDS
    assert "has expired" in await anna.get("/report?format=csv", headers={"Referer": f"{app.url}/?count=sites"})
    assert "Content-Disposition" not in anna.headers
    assert "nothing was downloaded" in await anna.post("/sign-in", name="anna", password=password)
    assert anna.path == "/?count=sites"
    await anna.get("/report?format=csv")
    assert anna.headers["Content-Disposition"] == 'attachment; filename="report.csv"'


async def test_signing_out_frees_the_site_on_screen(app):
    anna, bruno, screen = (
        await app.visitor("anna"),
        await app.visitor("bruno"),
        f"/batches/{app.reviewing.batch()}/review",
    )
    assert "first.it" in await anna.get(screen)
    await anna.post("/sign-out")
    assert "first.it" in await bruno.get(screen)


async def test_a_sign_in_sets_a_new_private_cookie_and_never_leads_to_another_site(app):
    password = app.reviewing.reviewer("anna")
    for wanted in ("//elsewhere.example", "/\\elsewhere.example", "https://elsewhere.example"):
        visitor = await app.visitor()
        [before] = [cookie.value for cookie in visitor.session.cookie_jar]
        form, proxied = (
            visitor.fields | {"name": "anna", "password": password, "next": wanted},
            {"X-Forwarded-Proto": "https"},
        )
        async with visitor.session.post("/sign-in", data=form, headers=proxied, allow_redirects=False) as response:
            [cookie] = response.cookies.values()
            assert response.headers["Location"] == "/"
        assert cookie.value != before and cookie["httponly"] and cookie["secure"] and cookie["samesite"] == "Lax"


async def test_a_token_works_until_it_is_revoked_and_no_secret_is_stored(app):
    db = app.reviewing.store.name
    token, password = (invoke("reviewers", verb, "x", "--db", db).strip() for verb in ("add-token", "add"))
    client = await app.client(token)
    assert (await client.get("/api/labels")).status == 200
    stored = str([app.reviewing.read(list_tokens), app.reviewing.read(list_reviewers)])
    assert stored.count("name='x'") == 2 and token not in stored and password not in stored
    invoke("reviewers", "revoke-token", "x", "--db", db)
    assert (await client.get("/api/labels")).status == 401


async def test_every_answer_has_a_strict_policy(app):
    client = (await app.visitor("anna")).session
    for path in ("/", "/report", "/report?format=csv", "/nowhere", "/api/labels", "/static/keys.js"):
        async with client.get(path) as response:
            policy = response.headers["Content-Security-Policy"]
            assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
            assert response.headers["X-Content-Type-Options"] == "nosniff"


def test_the_first_start_is_on_loopback_and_says_how_to_get_in(tmp_path):
    Store.open(tmp_path / "census.db", create=True).close()
    command = command_line("serve", "--db", "census.db", "--port", 0)
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as server:
        first = server.stderr.readline()
        server.terminate()
        rest = server.stderr.read()
    assert re.fullmatch(r"Serving census.db at http://127\.0\.0\.1:\d+/\n", first)
    assert "tld-census reviewers add NAME --db census.db" in rest
    assert server.returncode == 0


async def test_a_port_in_use_is_named(app):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(CensusError, match="already in use"):
        async with listening(make_app(app.reviewing.store), *taken.getsockname()):
            pass


async def test_a_host_that_cannot_be_one_is_named(app):
    with pytest.raises(InputError, match=r"'127\.\.1' is not a host"):
        async with listening(make_app(app.reviewing.store), "127..1", 0):
            pass
