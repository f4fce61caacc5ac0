"""Every page here is model-written, after the manner of its kind."""

import pytest

from crawler.core.status import Reason
from support.pages import page

MENU = "<nav>" + "".join(f"<a href=/{name}>{name}</a> " for name in ("vini", "storia", "visite", "contatti")) + "</nav>"
CARD = (
    "<p>Da tre generazioni coltiviamo le nostre vigne in collina e facciamo vini rossi e bianchi. La vendemmia è fatta "
    "a mano e il vino riposa in botti di rovere. Vi aspettiamo in cantina ogni sabato per assaggiare le nuove annate."
    "</p>"
)
LONG = CARD * 3
OFFERS = "".join(f"<a href=https://www.provider.example/{number}>Tarjous</a> " for number in range(5))


@pytest.mark.parametrize(
    ("reason", "html"),
    [
        (Reason.FOR_SALE, "<title>vini.it</title><h1>Il dominio vini.it è in vendita!</h1><p>Tel. 02 1234567"),
        (Reason.FOR_SALE, "<h1>Diese Domain steht zum Verkauf</h1>"),
        (Reason.FOR_SALE, "<p>您正在访问的域名可以转让"),
        (Reason.FOR_SALE, "<meta http-equiv=refresh content='0;url=https://sedo.com/search/details/?domain=x.it'>"),
        (Reason.PLACEHOLDER, f"<h1>Pagina di cortesia</h1><p>Scopri hosting, PEC e server dedicati.{OFFERS}"),
        (Reason.PLACEHOLDER, f"<h2>Questo dominio e' stato registrato con Provider</h2>{LONG}<p>P.IVA 00743110157"),
        (Reason.PLACEHOLDER, '<script>window.onload=function(){window.location.href="/lander"}</script>'),
        (Reason.PLACEHOLDER, "<frameset><frame src='http://courtesy.register.it/index.html'></frameset>"),
        (Reason.PLACEHOLDER, "<html data-adblockkey=abc><div id=target></div><script src=/x.js></script>"),
        (Reason.PLACEHOLDER, f"<title>example.it</title><h1>example.it</h1><p>{'Lolo mimi nunu papa. ' * 15}{OFFERS}"),
        (Reason.PLACEHOLDER, "<h1>example.it è parcheggiato</h1><meta http-equiv=refresh content='9;url=//host.it'>"),
        (Reason.PLACEHOLDER, "<iframe src='http://ads.example.com/?dn=example.it&pid=1'></iframe>"),
        (Reason.PLACEHOLDER, "<title>Rossi</title><img src=logo.png alt=Rossi>"),
        (Reason.UNDER_CONSTRUCTION, "<h1>SITO IN ALLESTIMENTO</h1><p>Rossi srl, Via Roma 1, 53100 Siena (SI)"),
        (Reason.UNDER_CONSTRUCTION, "<title>Rossi</title><h1>Coming soon</h1><script src=timer.js></script>"),
        (Reason.UNDER_CONSTRUCTION, "<p>Hier entsteht eine neue Internetpräsenz."),
        (Reason.UNDER_CONSTRUCTION, f"<title>Sito in manutenzione</title><h1>Torniamo presto</h1>{CARD}"),
        (Reason.DEFAULT_PAGE, "<h1>It works!</h1>"),
        (Reason.DEFAULT_PAGE, f"<title>Apache2 Debian Default Page</title>{LONG * 4}<a href=/manual>manual</a>"),
        (
            Reason.DEFAULT_PAGE,
            "<title>Il mio blog</title><a href=/pagina-di-esempio/>Pagina</a><h2><a href=/?p=1>Ciao mondo!</a></h2>"
            "<p>Ti diamo il benvenuto in WordPress. Questo è il tuo primo articolo.<a href=/author/admin/>admin</a>",
        ),
        (Reason.SUSPENDED, "<h1>Account sospeso</h1><p>Contatta l'assistenza."),
        (Reason.SUSPENDED, "<p>Usluga zostala zablokowana."),
        (Reason.DIRECTORY_LISTING, "<title>Index of /</title>" + "".join(f"<a href={n}/>{n}</a> " for n in range(90))),
        (Reason.BLANK, ""),
        (Reason.BLANK, "<title>Home</title><body>&nbsp;<script src=/js/jquery.min.js></script>"),
        (Reason.BOT_WALL, "<title>Just a moment...</title><meta http-equiv=refresh content='5;url=/?check=1'>"),
        (Reason.BOT_WALL, "<p>Your IP 192.0.2.7 looks suspicious to our firewall, so we would rather not talk to it."),
        (Reason.BOT_WALL, "<script src=/aes.js></script><script>c=slowAES.decrypt(a);location.href='/?i=1'</script>"),
        (Reason.ERROR_PAGE, "<h1>Errore nello stabilire una connessione al database</h1>"),
        (Reason.ERROR_PAGE, "<b>Fatal error</b>: Uncaught Error: Call to undefined function x() in /www/a.php:3"),
        (Reason.ERROR_PAGE, f"<title>404 Not Found</title>{MENU}<h1>Pagina non trovata</h1>"),
        (Reason.ERROR_PAGE, f"<title>503 Lolo mimi</title><p>{'Lolo mimi nunu papa. ' * 6}"),
        (Reason.NEEDS_JAVASCRIPT, "<title>example.it</title><div id=root></div><script src=/main.js></script>"),
        (Reason.NEEDS_JAVASCRIPT, "<app-root>Loading...</app-root><script type=module src=main.js></script>"),
        (Reason.NEEDS_JAVASCRIPT, "<div id=x></div><script>x.innerText = atob('Q2lhbw==')</script>"),
        (Reason.NEEDS_JAVASCRIPT, "<noscript>Per favore abilita JavaScript</noscript><script src=a.js></script>"),
        (Reason.NEEDS_JAVASCRIPT, "<embed src=intro.swf>"),
        (Reason.NEEDS_JAVASCRIPT, "<h1>Un momento</h1><p>Please enable JavaScript."),
        (Reason.FOR_SALE, f"<title>Example.it is for sale | Shop</title>{MENU}{LONG * 3}"),
        (Reason.PLACEHOLDER, "<h1>example.it</h1>" + "".join(f"<a href=/search?q={n}>Voli</a> " for n in range(9))),
        (Reason.PLACEHOLDER, f"<p>Spazio web di un cliente.{OFFERS}<p>Provider spa, P.IVA 00743110157"),
        (Reason.UNDER_CONSTRUCTION, "<h1>Le Querce</h1><p>Il nuovo sito è quasi pronto. Tel. 0577 123456"),
        (Reason.DIRECTORY_LISTING, "<pre><a href=old/>old/</a> <a href=a.zip>a.zip</a></pre>"),
        (Reason.BOT_WALL, "<iframe src='/_Incapsula_Resource?x=1'></iframe>"),
        (Reason.BOT_WALL, f"{MENU}<p>We noticed activity from your network that looks automated. Code 9f6e3f17."),
        (Reason.ERROR_PAGE, f"<title>Page not found – Cantina</title>{MENU}{LONG}<p>Tel. 0577 123456"),
        (Reason.ERROR_PAGE, f"<title>Cantina</title>{MENU}<h1>404</h1><p>Lolo mimi nunu papa."),
        (Reason.ERROR_PAGE, f"<title>Klaida</title><h1>Klaida</h1><p>{'Lolo mimi nunu papa. ' * 8}"),
        (Reason.ERROR_PAGE, "".join(f"<p>Deprecated: lolo mimi in /www/a.php on line {n}" for n in range(30))),
        (Reason.DEFAULT_PAGE, "<title>404 Not Found</title><p>No website is configured for this host name."),
        (
            Reason.DEFAULT_PAGE,
            "<title>Not Found</title><script>p.innerHTML = 'No site is set up at this address: ' + h</script>",
        ),
        (Reason.ERROR_PAGE, "<title>403 Forbidden</title><h1>Forbidden</h1><p>Powered by ISPConfig"),
        (Reason.UNDER_CONSTRUCTION, f"<title>Karbantartás</title><p>{'Lolo mimi nunu papa. ' * 6}"),
        (Reason.PLACEHOLDER, "<h1>Lolo mimi nunu</h1><script>field.value = location.hostname</script>"),
        (Reason.ERROR_PAGE, f"<title>Lolo error</title><p>{'Lolo mimi nunu papa. ' * 4}"),
        (Reason.UNDER_CONSTRUCTION, f"<title>In allestimento | Cantina</title>{MENU}<h1>In allestimento</h1>{CARD}"),
        (Reason.ERROR_PAGE, "<?php require 'start.php';"),
    ],
)
def test_not_a_site(reason, html):
    assert page(html).not_a_site is reason


@pytest.mark.parametrize(
    "html",
    [
        CARD,
        f"<title>www.example.it</title>{CARD}",
        "<title>example.it</title><h1>Mario Rossi, idraulico</h1><p>Tel. 333 1234567",
        "<h1>Forno Bianchi</h1><p>Pane e dolci. Via Roma 1, 53100 Siena",
        "<h1>Avv. Anna Verdi</h1><p>Diritto di famiglia e successioni, Siena.<p>anna@example.it",
        "<title>example.it</title><a href=home.html><img src=logo.gif></a>",
        f"<h1>Anna Verdi</h1>{CARD * 2}<p>Hosting, domini, DNS, PHP, MySQL, SSL e server. anna@example.it",
        "<a href=index.php>Entra</a>",
        "<h1>Domaine Martin</h1><p>Le domaine a été créé en 1952 et compte douze hectares de vignes. Nos vins sont en "
        "vente au caveau toute l'année.",
        f"<h1>404 Pub</h1>{CARD}",
        f"<title>In allestimento | Cantina</title>{MENU}<h1>Cantina</h1>{CARD}",
        f"<h1>Villa</h1>{CARD}",
        "<a href=/?lang=it>Italiano</a> <a href=/?lang=en>English</a>",
        "<a href=http://it.example.it/>Italiano</a>",
        "<img src=a.gif onclick=\"location='home.htm'\">",
        f"<h1>Cantina</h1>{CARD}<p>Sezione in costruzione",
        f"<h1>Cantina</h1>{CARD}<h2>Shop coming soon</h2>",
        f"<h1>Cantina</h1>{LONG}<p>Sito in costruzione",
        f"<h1>Cantina</h1>{LONG}<h2>Prossimamente</h2><p>Lavori in corso",
        f"{MENU}<h1>Cantina</h1>{CARD}<footer>Sito in aggiornamento</footer>",
        f"<h1>Specializzati in manutenzione</h1>{CARD}",
        f"<h1>Appartamenti in costruzione</h1>{CARD}",
        f"<title>Hosting e domini</title>{MENU}<p>Hosting, DNS, FTP e cPanel. Domini in vendita.{LONG}",
        f"<b>Warning</b>: session_start() failed in /www/a.php on line 3 <h1>Cantina</h1>{LONG}",
        f"<h1>Cantina</h1>{LONG}<form>Non sono un robot<p>Si è verificato un errore, riprova.</form>",
        f"<noscript>Enable JavaScript</noscript><script src=a.js></script>{CARD}",
        "<title>酒蔵</title><p>私たちの蔵では、昔ながらの方法で日本酒を造っています。米と水にこだわり、冬のあいだ杜氏が仕込みます。"
        "見学と試飲は毎週土曜日に行っていますので、ぜひお越しください。",
        "<title>Rossi</title>" + "<img src=photo.jpg>" * 12,
        "<h1>Sito in manutenzione</h1><meta http-equiv=refresh content='3;url=/nuovo/'>",
    ],
)
def test_a_site(html):
    assert page(html).not_a_site is None


@pytest.mark.parametrize(
    ("status", "html", "reason"),
    [
        (403, "<title>Test Page for the Apache HTTP Server</title>", Reason.DEFAULT_PAGE),
        (402, "<h1>This account has been suspended</h1>", Reason.SUSPENDED),
        (403, "<h1>Sorry, you have been blocked</h1>", Reason.BOT_WALL),
        (403, "<h1>Forbidden</h1><p>If you are the owner of this website, read the logs.", Reason.ERROR_PAGE),
        (403, "", Reason.ERROR_PAGE),
        (404, MENU + LONG, Reason.ERROR_PAGE),
        (503, "<h1>Sito in manutenzione</h1>", Reason.ERROR_PAGE),
    ],
)
def test_an_error_status_is_never_a_site(status, html, reason):
    assert page(html, status=status).not_a_site is reason


def test_a_header_gives_a_wall_away():
    assert page(LONG, headers={"cf-mitigated": "challenge"}).not_a_site is Reason.BOT_WALL
