import asyncio
import json
from ipaddress import ip_network

from crawler.core.status import Reason
from crawler.render import MAX_REQUESTS
from support.crawling import TEXT, TITLE, crawler, html, paths
from support.programs import require
from support.web import Reply, redirect

SHELL = '<title>App</title><div id="root"></div><noscript>Enable JavaScript</noscript><script src="/app.js"></script>'
APP = f"""
fetch('/secret.json').catch(() => 0); fetch('/form', {{method: 'POST'}}).catch(() => 0);
fetch('/data').then(reply => reply.json()).then(data => {{
    document.title = {json.dumps(TITLE)} + location.pathname;
    root.innerHTML = `<img src="/photo.jpg"><a href="/vini">Vini</a><p>${{data.text}}</p>`;
}});
"""


def app(script, **pages):
    return {"/": SHELL, "/app.js": Reply(script, headers={"Content-Type": "text/javascript"}), **pages}


async def test_rendering(web):
    """One test, since Chromium is slow to start."""
    require("chromium")
    barred = web.add("barred.it", {"*": html()}, address="127.9.0.1")
    escapes = "".join(
        f"fetch('http://{host}/').catch(() => 0); new WebSocket('ws://{host}/');"
        f"document.head.insertAdjacentHTML('beforeend', '<link rel=preconnect href=\"http://{host}/\">');"
        for host in (f"{barred.name}:{web.port}", f"{barred.address}:{web.port}")
    )
    data = {"/data": redirect("/data.json"), "/data.json": Reply(json.dumps({"text": TEXT})), "/vini": SHELL}
    web.add("a.it", app(APP + escapes, **data, **{"/robots.txt": Reply("User-agent: *\nDisallow: /secret")}))
    web.add("greedy.it", app("for (let n = 0; n < 60; n++) fetch('/n?' + n).catch(() => 0)"))
    web.add("mover.it", app("location.href = 'http://' + 'target.it/'"))
    web.add("target.it", {"/": html()})
    web.add("styled.it", {"/": html(head='<link rel=stylesheet href="/a.css">')})
    async with crawler(web, render=True, timeout=60, networks=(ip_network("127.10.0.0/16"),)) as live:
        site, greedy, mover = await asyncio.gather(*map(live.visit, ["a.it", "greedy.it", "mover.it"]))
        await live.visit("styled.it")
        assert "/a.css" not in web.paths("styled.it")
        assert (await live.visit("styled.it", deep=True)).reason is Reason.READ
        assert "/a.css" in web.paths("styled.it")
    assert (site.reason, paths(site), site.pages[1].title) == (Reason.READ, ["/", "/vini"], f"{TITLE}/vini")
    assert web.paths("a.it") == ["/robots.txt", "/", "/app.js", "/data", "/data.json", "/sitemap.xml", "/vini"]
    assert greedy.reason is Reason.NEEDS_JAVASCRIPT and len(web.paths("greedy.it")) == 2 + MAX_REQUESTS
    assert (mover.reason, mover.redirects_to) == (Reason.READ, "target.it")
    assert web.overlaps == 0 and barred.address not in web.connected
