"""Review, train, reclassify, report: what a reviewer says of some sites puts right others that nobody looked at."""

import asyncio
import json

from classify.learning import examples
from registry.engine.analysis import analyse
from registry.store import Store
from support.classifying import LAWYER, WINERY, paragraph, shipped
from support.commands import export, invoke
from support.reviewing import Served
from support.stores import active, run_night

# No dictionary or shipped text knows these words, so only a reviewer can teach that they mean a dairy.
ODD = "Zorbel e quintaldi: sbrenghi, tarvolli e mundrizze. Zorbel di Vallemarza, quintaldi al {}, sbrenghi e tarvolli."
PLACES = ["nord", "sud", "est", "ovest", "centro", "margine", "confine", "ponente", "levante"]
REVIEWED = 6


def crawled(domain, title, text, *, in_queue=False):
    """As the shipped model reads it, but with a disagreement that does not depend on that model."""
    site = paragraph(title, text, domain=domain)
    return active(domain, dictionary="meat", version="earlier") if in_queue else analyse(site, shipped()), site


def test_reviewers_labels_reach_the_report_through_a_new_model(tmp_path, monkeypatch):
    for path in examples.CORPUS.glob("*.tsv"):  # A twelfth of the shipped text, to be quick.
        lines = path.read_text(encoding="utf-8").splitlines(keepends=True)
        (tmp_path / path.name).write_text("".join(lines[::12]), encoding="utf-8")
    monkeypatch.setattr(examples, "CORPUS", tmp_path)
    db, model = tmp_path / "census.db", tmp_path / "model.npz"
    odd = [crawled(f"sito{n}.it", "Benvenuti", ODD.format(at), in_queue=n < REVIEWED) for n, at in enumerate(PLACES)]

    def counts():
        rows = json.loads(invoke("report", "--db", db, "--format", "json"))["categories"]["rows"]
        return {row["id"]: row["count"] for row in rows}

    async def review(store):
        async with Served(store) as app:
            anna = await app.visitor("anna")
            await anna.post("/batches", category="meat")
            while "item" in anna.fields:
                await anna.post(answer="dairy")

    with Store.open(db, create=True) as store:
        run_night(store, [*odd, crawled("vini.it", *WINERY), crawled("legge.it", *LAWYER)])
        assert counts()["dairy"] == 0
        asyncio.run(review(store))
    assert counts()["dairy"] == REVIEWED

    invoke("train", "--db", db, "--output", model)
    invoke("reclassify", "--db", db, "--model", model, "--apply", "--workers", 1)
    assert (counts()["dairy"], counts()["wine"], counts()["non-agrifood"]) == (len(PLACES), 1, 1)
    records = export(db)
    assert (records["sito0.it"]["label"]["by"], records["sito8.it"]["label"]) == ("anna", None)
