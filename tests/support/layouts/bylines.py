"""The heads of articles as common themes write them. Each shows Anna Verdi, and day DAY of May 2021."""

BYLINES = {
    "divi": (
        '<h1>TITLE</h1><p class="post-meta"> da <span class="author vcard"><a href="/author/a/">Anna Verdi</a>'
        '</span> | <span class="published">Mag DAY, 2021</span> '
        '| <a href="/category/n/" rel="category tag">Nuove Uscite</a></p>'
    ),
    "avada": (
        '<h1>TITLE</h1>BODY<div class="fusion-meta-info">Di <span class="vcard"><span class="fn">'
        '<a rel="author" href="/a">Anna Verdi</a></span></span><span>|</span>'
        '<span class="updated rich-snippet-hidden">2023-01-1DAYT10:00:00+02:00</span>'
        "<span>Maggio DAYst, 2021</span><span>|</span></div>"
    ),
    "enfold": (
        '<h1>TITLE</h1><span class="post-meta-infos">'
        '<time class="date-container minor-meta updated">DAY Maggio 2021</time><span>/</span>'
        '<a href="#c">0 Commenti</a><span>/</span><span class="blog-author">da <span class="fn">Anna Verdi</span>'
        "</span></span>"
    ),
    "twenty twenty": (
        '<h1>TITLE</h1><ul class="post-meta"><li class="post-author">'
        '<span class="screen-reader-text">Autore articolo</span>'
        '<span class="meta-text"> Di <a href="/a">Anna Verdi</a></span></li><li class="post-date">'
        '<span class="screen-reader-text">Data dell\'articolo</span><span> <a href="#">Maggio DAY, 2021</a></span>'
        "</li></ul>"
    ),
    "generatepress": (
        '<h1>TITLE</h1><span class="posted-on">'
        '<time class="updated" datetime="2023-01-1DAYT10:00">1DAY Gennaio 2023</time>'
        '<time class="entry-date published" datetime="2021-05-0DAYT10:00">DAY Maggio 2021</time></span> '
        '<span class="byline">di <span class="author-name">Anna Verdi</span></span>'
    ),
    "blocks": (
        '<h1>TITLE</h1><div class="wp-block-post-date"><time datetime="2021-05-0DAY">Mag DAY</time></div><p>—</p>'
        '<p>da</p><div class="wp-block-post-author"><p class="wp-block-post-author__name">Anna Verdi</p></div>'
    ),
    "author box": (
        '<h1>TITLE</h1><p class="date">DAY maggio 2021</p>BODY<div class="author-box"><h3>Chi ha scritto</h3>'
        '<h4 class="author-name">Anna Verdi</h4><p class="author-bio">Enologa, scrive di vino da vent\'anni.</p>'
        "</div>"
    ),
    "casper": (
        '<h1>TITLE</h1><section class="article-byline"><ul class="author-list"><li><a href="/author/a/"><img></a>'
        '</li></ul><div class="article-byline-meta"><h4 class="author-name"><a href="/author/a/">Anna Verdi</a>'
        '</h4><div class="byline-meta-content">'
        '<time datetime="2021-05-0DAY">May DAY, 2021</time> • 3 min read</div></div></section>'
    ),
    "papermod": (
        '<h1>TITLE</h1><div class="post-meta"><span>May DAY, 2021</span>&nbsp;·&nbsp;3 min&nbsp;·&nbsp;Anna Verdi</div>'
    ),
    "minima": (
        '<h1>TITLE</h1><p class="post-meta">'
        '<time class="dt-published">May DAY, 2021</time> • <span class="p-author h-card">Anna Verdi</span></p>'
    ),
    "pelican": (
        '<h1>TITLE</h1><footer class="post-info"><abbr class="published">Published: Mon 0DAY May 2021</abbr><br>'
        '<address class="vcard author">By <a class="url fn" href="/a.html">Anna Verdi</a></address></footer>'
    ),
    "wix": (
        '<ul><li><a href="/profile/a/profile"><span class="tQ0Q1A">Anna Verdi</span></a></li><li>'
        '<span class="x7">DAY mag 2021</span></li><li>Tempo di lettura: 2 min</li></ul><h1>TITLE</h1>'
        "<p>Aggiornamento: 1DAY gen 2023</p>"
    ),
    "plone": (
        '<h1>TITLE</h1><div class="documentByLine"><span class="documentAuthor">di Anna Verdi</span> '
        '— <span class="documentModified"><span>ultima modifica</span> 1DAY/01/2023 10:00</span> '
        '<span class="documentPublished"><span>pubblicato il</span> 0DAY/05/2021 09:00</span></div>'
    ),
    "joomla": (
        '<h2>TITLE</h2><dl class="article-info"><dt>Dettagli</dt>'
        '<dd class="createdby">Scritto da: <span>Anna Verdi</span></dd>'
        '<dd class="category-name">Categoria: Ultime Notizie</dd>'
        '<dd class="published">Pubblicato: 0DAY Maggio 2021</dd><dd class="hits">Visite: 7DAY</dd></dl>'
    ),
    "town hall": (
        "<h1>TITLE</h1><p>Sommario</p><div><small>Data:</small><p>0DAY maggio 21</p></div><div>"
        "<small>Tempo di lettura:</small><p>2 min</p></div>BODY<section><h2>A cura di</h2><div><h3>Anna Verdi</h3>"
        "</div></section><h2>Ultimo aggiornamento</h2><p>1DAY/01/2023, 10:00</p>"
    ),
    "hero": (
        '<header class="hero"><span>Case Study</span><h1>TITLE</h1><div><span>Anna Verdi</span>'
        "<span>DAY maggio 2021</span><span>5 min di lettura</span></div></header>"
    ),
    "sentence": ("<h1>TITLE</h1>BODY<p>Questo articolo è stato pubblicato il DAY maggio 2021 da Anna Verdi.</p>"),
    "rich text": (
        '<h1>TITLE</h1><div class="w-dyn"><div>Written by</div><div>Anna Verdi</div><div>Published on</div>'
        "<div>May DAY, 2021</div></div>"
    ),
}
