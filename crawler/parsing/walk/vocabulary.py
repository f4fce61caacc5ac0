"""What tags, roles and the words of class names mean to the walk, and the limits of what it reads."""

from crawler.core.site import Zone

MAX_LINKS = 3000
MAX_ELEMENTS = 60_000
MAX_DEPTH = 120  # Deeper elements give their text alone.
MAX_IMAGES = 200
MAX_MARKS = 40
MAX_TAGS = 200  # Of each kind, in the index.
MAX_CHARACTERS = 200_000
MAX_BLOCKS = 5000
MAX_PATHS = 500
MAX_PATH = 400  # Characters.
MAX_LABEL = 200  # Characters of an anchor, an image's text or a mark.
MAX_CLASSES = 300  # Characters of a class attribute that are read,
MAX_NAME = 80  # of an id,
MAX_STYLE = 400  # and of a style.

BOX_ATTRIBUTE = "data-census-box"  # "x y width height", which the browser writes on elements that hold a link.

# In the order of Kind in markup.pxi. Any other tag is inline.
TAGS = {
    "skipped": "script style template noscript svg math iframe object canvas select datalist textarea noframes "
    "noembed video audio link meta title source wbr embed",
    "break": "br",
    "image": "img",
    "inline": "span b i u em strong small font sup sub abbr cite code mark q s picture input ins del",
    "link": "a area",
    "time": "time",
    "block": "div p h1 h2 h3 h4 h5 h6 section header footer nav aside main table thead tbody tfoot tr td th caption "
    "form fieldset legend label button figure figcaption blockquote pre address center dl dt summary dialog hr "
    "hgroup marquee map",
    "article": "article",
    "item": "li details",
    "definition": "dd",
    "list": "ul ol",
}
INDEXED_TAGS = "title meta link style script noscript time iframe object embed form select template"
LAYOUT_TAGS = "div ul nav table td"  # Without a class, these go by their id in a DOM path.
TAG_ZONES = {"nav": Zone.NAV, "header": Zone.HEADER, "footer": Zone.FOOTER, "aside": Zone.ASIDE, "main": Zone.MAIN}
ROLE_ZONES = {
    "navigation": Zone.NAV,
    "menubar": Zone.NAV,
    "banner": Zone.HEADER,
    "contentinfo": Zone.FOOTER,
    "complementary": Zone.ASIDE,
    "main": Zone.MAIN,
}
PROPERTY_MARKS = {"author": "author", "creator": "author", "datePublished": "date", "dateCreated": "date"}

# The words of class names and ids. The most telling zone comes first: "footer-menu" is footer.
ZONE_WORDS = {
    Zone.BREADCRUMB: "breadcrumb breadcrumbs breadcumb crumbs pathway briciole ariane brotkrumen rootline",
    Zone.NOTICE: "cookiebar cookiebanner cookieconsent cookiebot cookielaw consent gdpr cmplz onetrust",
    Zone.FOOTER: "footer colophon copyright",
    Zone.NAV: "nav navbar navigation navi menu mainmenu topmenu menubar topnav mainnav navigazione",
    Zone.ASIDE: "sidebar aside sidenav sphinxsidebar",
    Zone.HEADER: "header topbar",
}
# "cookie" with one of NOTICE_WORDS names a notice too.
COOKIE_WORDS = "cookie cookies"
NOTICE_WORDS = "bar banner notice law popup modal alert message info box container wrapper notification"
# "has-sidebar" and "menu-open" describe the page's state, not the element.
STATE_WORDS = (
    "has with no without is not open opened closed active enabled disabled show shown hide hidden visible js "
    "current selected first last odd even expanded collapsed clearfix"
)
# "card-header" and "post-footer" are parts of the content.
CONTENT_WORDS = (
    "card modal entry post article section panel table accordion product item block comment box content "
    "blockquote widget title heading hero text tab category"
)
CURRENT_WORDS = "active current selected attivo attiva act cur here aktiv actif"
SUBMENU_WORDS = "submenu subnav sub dropdown children megamenu sottomenu"
AUTHOR_WORDS = "author autore autor auteur byline createdby username submitted"
DATE_WORDS = "date published pubdate postdate datum posted created timestamp"
