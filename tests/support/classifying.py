"""Sites for the classifiers' tests. None of this text is in the training corpus."""

from functools import cache

from classify.classifier import SiteClassifier
from support.pages import site

WINERY = (
    "Tenuta Valdombra",
    "La nostra cantina vinifica solo le uve dei propri vigneti: Nebbiolo e Barbera, vendemmiati a mano e affinati "
    "in botti di rovere. Scopri i nostri vini e prenota una degustazione.",
)
DAIRY = (
    "Caseificio Prato Lungo",
    "Ogni mattina il casaro lavora il latte crudo della valle. Formaggi freschi e stagionati, ricotta, burro e "
    "yogurt vi aspettano nello spaccio del caseificio.",
)
LAWYER = (
    "Studio legale Ombrosi",
    "I nostri avvocati assistono privati e imprese in diritto civile, penale e del lavoro, con patrocinio in "
    "Cassazione. Chiedi una consulenza per separazioni, successioni e recupero crediti.",
)
HOTEL = (
    "Hotel Miralago",
    "Il nostro albergo a quattro stelle ha quaranta camere vista lago, reception aperta giorno e notte e centro "
    "benessere. Il ristorante dell'hotel offre una ricca carta dei vini. Prenota il tuo soggiorno.",
)


@cache
def shipped() -> SiteClassifier:
    return SiteClassifier.load()


def html(title, text, language="it"):
    return f'<html lang="{language}"><title>{title}</title><body><main><p>{text}</p></main></body></html>'


def paragraph(title, text, language="it", domain="sito1.it"):
    return site({"/": html(title, text, language)}, domain)


def write(folder, files):
    """Makes a dictionaries folder."""
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder
