import json
import re

import jsonschema

from registry.app import cache
from registry.app.api.labels import NewLabel
from registry.app.openapi import api_description
from registry.core.record import FIELDS
from registry.store import directory
from support.commands import export, invoke
from support.reviewing import TRADES
from support.stores import active, other, run_night

DESCRIPTION = api_description()


def resolved(node):
    kind, _, name = node.get("$ref", "").removeprefix("#/components/").partition("/")
    return DESCRIPTION["components"][kind][name] if name else node


def parameters(path, method="get"):
    listed = map(resolved, DESCRIPTION["paths"][path][method].get("parameters", ()))
    return {parameter["name"] for parameter in listed if parameter["in"] == "query"}


async def call(client, path, status=200, method="get", **options):
    """The answer, which must be one that the description gives."""
    [described] = [
        key for key in DESCRIPTION["paths"] if re.fullmatch(key.replace("{name}", "[^/]+"), path.split("?")[0])
    ]
    async with client.request(method, path, **options) as response:
        assert response.status == status, await response.text()
        promised = resolved(DESCRIPTION["paths"][described][method]["responses"][str(status)])
        if status == 204:
            return None
        body = await (response.json() if response.content_type == "application/json" else response.text())
    jsonschema.validate(
        body, promised["content"][response.content_type]["schema"] | {"components": DESCRIPTION["components"]}
    )
    return body


async def test_the_description_names_exactly_the_routes_their_parameters_and_fields(app):
    routes = {(r.method.lower(), r.resource.canonical) for r in app.app.router.routes() if r.method != "HEAD"}
    described = {(method, path) for path, methods in DESCRIPTION["paths"].items() for method in methods}
    assert described == {route for route in routes if route[1].startswith("/api/")}
    assert await call(await app.client(), "/api/openapi.json") == DESCRIPTION

    client = await app.client(app.reviewing.token())
    for method, path in described - {("get", "/api/openapi.json")}:
        refusal = await call(client, path.format(name="rossi.it") + "?mistyped=1", 400, method)
        assert set(refusal["error"].partition("takes ")[2].split(", ")) == (parameters(path, method) or {"none"})
    schemas = DESCRIPTION["components"]["schemas"]
    assert (set(schemas["Record"]["required"]), set(schemas["Summary"]["required"])) == (
        set(FIELDS),
        set(directory.SUMMARY_FIELDS),
    )
    assert set(schemas["NewLabel"]["properties"]) == set(NewLabel.__struct_fields__)


async def test_a_domain_is_its_exported_record_and_its_registrant_must_be_asked_for(app):
    plain, trusted = (
        await app.client(app.reviewing.token()),
        await app.client(app.reviewing.token("legal", registrants=True)),
    )
    for name, record in export(app.reviewing.store.name).items():
        assert await call(trusted, f"/api/domains/{name}") == record
    assert (await call(plain, "/api/domains/WWW.Caffè.it"))["category"] == "restaurant"
    assert [change["category"] for change in (await call(plain, "/api/domains/rossi.it/history"))["history"]] == [
        "wine"
    ]
    await call(plain, "/api/domains/nowhere.it", 404)
    await call(plain, "/api/domains/no%00name", 400)
    assert (await call(plain, "/api/domains?region=Umbria"))["domains"] == []
    for path in ("/api/domains/rossi.it?registrant=true", "/api/report?by=registrant"):
        await call(plain, path, 403)
    assert (await call(trusted, "/api/domains/rossi.it?registrant=true"))["registrant"] == "Private Person"


async def test_search_filters_and_pages(app, monkeypatch):
    client = await app.client(app.reviewing.token())
    app.reviewing.give("second.it", "wine")

    async def names(query, limit=2):
        found, after = [], ""
        while after is not None:
            page = await call(client, f"/api/domains?{query}&limit={limit}&after={after}")
            found += [row["domain"].removesuffix(".it") for row in page["domains"]]
            after = page["next"]
        return " ".join(found)

    assert await names("") == await names("", 7) == "first gone later rossi sale second xn--caff-8oa"
    monkeypatch.setattr(directory, "NEARBY", 2)  # So that both the near names and the rest are searched.
    assert await names("") == "first gone later rossi sale second xn--caff-8oa"
    for query, expected in {
        "q=VINI": "rossi",
        "q=S": "first rossi sale second",
        "q=caffè.it": "xn--caff-8oa",
        "q=àrabica": "xn--caff-8oa",
        "q=caffe": "xn--caff-8oa",
        "q=ARABICA caffè": "xn--caff-8oa",
        "q=rossi vini": "rossi",
        "q=dell’orto": "rossi",
        "q=%25": "xn--caff-8oa",
        "q=_": "",
        "q=%00x%00y": "",
        "status=parked": "sale",
        "category=wine": "rossi second",
        "category=wine&language=DE": "second",
        "sector=I": "xn--caff-8oa",
        "region=molise": "first",
        "disagreement=true": "first second",
        "labelled=true": "second",
        "labelled=false&status=active": "first rossi xn--caff-8oa",
        "unsettled=true": "first",
        "where=step=parked&where=step=no-site": "gone sale",
    }.items():
        assert await names(query) == expected, query


async def test_a_wrong_value_is_refused_by_name(app):
    client = await app.client(app.reviewing.token(labels=True))
    for query in (
        "limit=0",
        "limit=501",
        "limit=²",
        "status=up",
        "category=vine",
        "labelled=1",
        "q=a&q=b",
        "q=" + "x" * 2001,
    ):
        assert (await call(client, f"/api/domains?{query}", 400))["error"].startswith(query.partition("=")[0])
    for query in ("format=pdf", "count=all", "by=town", "top=-1", "audit=9", "from_night=" + "9" * 30):
        await call(client, f"/api/report?{query}", 400)
    for body in (b"", b"[]", b'{"label": "vine"}', b'{"label": "oil", "by": "x"}', b'{"label": "\xff"}', b"[" * 9999):
        await call(client, "/api/labels/rossi.it", 400, "put", data=body)
    assert (await client.put("/api/labels/rossi.it", data=b" " * 70_000)).status == 413


async def test_labels_are_given_replaced_knowingly_and_withdrawn(app):
    reader, writer = await app.client(app.reviewing.token()), await app.client(app.reviewing.token("sync", labels=True))
    path, oil = "/api/labels/rossi.it", {"label": "oil", "note": "dal registro"}
    await call(reader, path, 403, "put", json=oil)
    await call(reader, path, 404)
    await call(writer, "/api/labels/nowhere.it", 404, "put", json=oil)
    theirs = app.reviewing.give("rossi.it", "dairy")
    await call(writer, path, 409, "delete")
    assert "dora has labelled" in (await call(writer, path, 409, "put", json=oil))["error"]
    given = await call(writer, path, 200, "put", json=oil | {"replaces": theirs})
    assert (given["by"], given["source"], given["note"]) == ("sync", "api", "dal registro")
    assert (await call(reader, "/api/domains/rossi.it"))["category"] == "oil"

    await call(writer, "/api/labels/first.it", 200, "put", json={"label": "parked"})
    first = await call(reader, "/api/labels?limit=1")
    assert await call(reader, f"/api/labels?after={first['next']}") == {"labels": [given], "next": None}
    await call(reader, path, 403, "delete")
    await call(writer, path, 204, "delete")
    assert (await call(reader, path))["label"] == "dairy"


async def test_reports_follow_labels_and_frozen_ones_do_not(app, monkeypatch):
    monkeypatch.setattr(cache, "FRESH_FOR", 10**9)
    client = await app.client(app.reviewing.token())

    async def wineries(path):
        return {row["id"]: row["count"] for row in (await call(client, path))["categories"]["rows"]}["wine"]

    frozen = invoke("report", "--db", app.reviewing.store.name, "--freeze", "spring 26", "--format", "csv")
    assert await wineries("/api/report") == 1
    app.reviewing.give("first.it", "wine")
    assert (await wineries("/api/report"), await wineries("/api/reports/spring 26")) == (2, 1)
    invoke("labels", "withdraw", "first.it", "--db", app.reviewing.store.name)
    assert await wineries("/api/report") == 1
    assert [report["name"] for report in (await call(client, "/api/reports"))["reports"]] == ["spring 26"]
    assert (await call(client, "/api/reports/spring 26?format=csv")).splitlines() == frozen.splitlines()
    assert "Umbria" in await call(client, "/api/report?category=wine&by=region&format=text")
    await call(client, "/api/reports/autumn", 404)


async def test_changes_are_those_of_the_command_in_pages(app):
    client = await app.client(app.reviewing.token())
    assert (await call(client, "/api/changes"))["from"] is None
    run_night(
        app.reviewing.store, [active("rossi.it", "oil"), other("first.it", "for-sale"), active("new.it"), "later.it"]
    )
    first = await call(client, "/api/changes?limit=2")
    rest = await call(client, f"/api/changes?start={first['next']}")
    printed = invoke("changes", "--db", app.reviewing.store.name, "--format", "jsonl").splitlines()
    assert first["changes"] + rest["changes"] == list(map(json.loads, printed))
    assert (first["from"], first["to"], first["total"], rest["next"]) == (1, 2, len(printed), None)
    assert [one["summary"] for one in (await call(client, "/api/changes?kind=moved"))["changes"]] == ["wine → oil"]
    assert len((await call(client, "/api/report"))["trends"]["nights"]) == 2
    for query in ("kind=odd", "from_night=2&to_night=1"):
        await call(client, f"/api/changes?{query}", 400)


async def test_a_search_and_a_topic_from_its_words_to_its_count(app, monkeypatch):
    monkeypatch.setattr(cache, "PATIENCE_SECONDS", 200)
    run_night(app.reviewing.store, TRADES)
    reader, writer = await app.client(app.reviewing.token()), await app.client(app.reviewing.token("sync", labels=True))
    hits = (await call(reader, "/api/search?words=bicicletta&region=molise"))["hits"]
    assert [hit["domain"] for hit in hits] == ["bici0.it"]
    await call(reader, "/api/search", 400)

    topic = {"id": "bikes", "description": "noleggio biciclette"}
    await call(reader, "/api/topics", 403, "post", json=topic)
    await call(writer, "/api/topics", 201, "post", json=topic)
    for name in (await call(reader, "/api/topics/bikes/next?size=4"))["domains"]:
        said = {"label": "yes" if name.startswith("bici") else "no"}
        await call(writer, f"/api/labels/{name}?taxonomy=bikes", 200, "put", json=said)
    applied = await call(writer, "/api/topics/bikes/apply", 202, "post")
    assert (applied["labels"], applied["busy"], applied["problem"]) == (4, False, None)
    found = await call(reader, "/api/domains?taxonomy=bikes&category=yes&total=true")
    assert found["total"] == (await call(reader, "/api/report?taxonomy=bikes"))["categories"]["total"]["count"] == 3
    assert {"agrifood", "bikes"} <= {one["id"] for one in (await call(reader, "/api/taxonomies"))["taxonomies"]}
