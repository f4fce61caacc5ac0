"""Small sites, and nights on them in the test's own process."""

import atexit
import time
from contextlib import closing, nullcontext
from functools import cache

from registry.core.settings import NightSettings, Settings
from registry.engine.night.crawl import crawl
from registry.engine.night.staging import ListSelection
from registry.engine.night.start import Guards
from registry.engine.pipeline import start_models
from registry.engine.pool import ModelProcess
from registry.formats.asn_table import read_asn_table
from registry.store import Store

WINE = (
    "La nostra azienda vitivinicola coltiva dodici ettari di vigneti e produce vini rossi e bianchi. In cantina le uve "
    "fermentano in acciaio, e il vino affina in botti di rovere fino alla vendemmia successiva."
)
OIL = (
    "Il nostro frantoio oleario molisce le olive dei nostri uliveti poche ore dopo la raccolta. Produciamo olio "
    "extravergine di oliva estratto a freddo, fruttato e piccante, venduto in bottiglia e in lattina."
)
LAW = (
    "Lo studio legale assiste privati e imprese in diritto civile, penale e del lavoro. I nostri avvocati seguono "
    "contratti, successioni e cause davanti a ogni tribunale, con una consulenza iniziale su appuntamento."
)
FOR_SALE = {"/": "<title>In vendita</title><h1>Questo dominio è in vendita</h1>"}


def small_site(text=WINE, title="Benvenuti"):
    menu = '<nav><a href="/">Home</a> <a href="/storia">Storia</a></nav>'
    return {
        "/": f"<title>{title}</title>{menu}<p>{text}</p>",
        "/storia": f"<title>Storia</title>{menu}<p>Abbiamo cominciato nel dopoguerra. {text}</p>",
    }


def write_list(folder, names, name="names.txt"):
    path = folder / name
    path.write_text("\n".join(names) + "\n", encoding="utf-8")
    return path


@cache
def _lasting_models():
    """Kept from night to night, since loading them is most of a small night."""
    models = ModelProcess.start()
    atexit.register(models.close)
    return models


def night(
    db,
    web,
    names,
    *,
    clock=time.time,
    guards=None,
    crawling=None,
    selecting=None,
    redis=None,
    table=None,
    workers=1,
    **night_settings,
):
    """Run a night on a list file, and return its row."""
    settings = Settings(web.settings(**crawling or {}), workers=workers)
    owned = closing(start_models(settings)) if settings.crawl.dictionaries else nullcontext(_lasting_models())
    with owned as models, Store.open(db, create=True) as store:
        return crawl(
            store,
            ListSelection(names, **selecting or {}),
            models,
            settings,
            NightSettings(**{"retry_after": 0.0, **night_settings}),
            guards or Guards(),
            clock,
            redis,
            asn_table=table and read_asn_table(table),
        )
