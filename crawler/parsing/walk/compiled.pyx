# cython: language_level=3, auto_pickle=False, binding=False
# distutils: language = c++
# distutils: define_macros = _GLIBCXX_ASSERTIONS=1
# distutils: extra_compile_args = -O2 -g0
"""The walk over a page's body. See compiled.pyi for what Python may call."""

cimport cython
from cpython.ref cimport PyObject
from cpython.unicode cimport (
    Py_UNICODE_ISALNUM,
    Py_UNICODE_ISSPACE,
    Py_UNICODE_TOLOWER,
    PyUnicode_DATA,
    PyUnicode_DecodeUTF8,
    PyUnicode_GET_LENGTH,
    PyUnicode_KIND,
    PyUnicode_READ,
)
from cython.operator cimport dereference
from libc.stdint cimport uint64_t, uintptr_t
from libc.string cimport memchr, memcmp, memcpy, memset, strlen
from libcpp.string cimport string
from libcpp.unordered_map cimport unordered_map
from libcpp.unordered_set cimport unordered_set
from libcpp.vector cimport vector
from posix.dlfcn cimport RTLD_NOW, dlopen, dlsym

import os
from functools import lru_cache
from urllib.parse import quote

import selectolax.lexbor
from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler.core import site, urls
from crawler.core.site import Block, Link, Mark, Zone
from crawler.core.text import fold
from crawler.parsing.hiding import hiding_of_text
from crawler.parsing.walk import vocabulary
from crawler.parsing.zones import Region

cdef Py_ssize_t MAX_LINKS = vocabulary.MAX_LINKS, MAX_ELEMENTS = vocabulary.MAX_ELEMENTS
cdef Py_ssize_t MAX_DEPTH = vocabulary.MAX_DEPTH, MAX_MARKS = vocabulary.MAX_MARKS, MAX_TAGS = vocabulary.MAX_TAGS
cdef Py_ssize_t MAX_CHARACTERS = vocabulary.MAX_CHARACTERS, MAX_BLOCKS = vocabulary.MAX_BLOCKS
cdef Py_ssize_t MAX_PATHS = vocabulary.MAX_PATHS, MAX_PATH = vocabulary.MAX_PATH, MAX_LABEL = vocabulary.MAX_LABEL
cdef Py_ssize_t MAX_CLASSES = vocabulary.MAX_CLASSES, MAX_NAME = vocabulary.MAX_NAME, MAX_STYLE = vocabulary.MAX_STYLE
cdef Py_ssize_t MAX_URL_CHARACTERS = urls.MAX_URL_CHARACTERS
cdef int UNDER_LABEL = site.UNDER_LABEL

include "text.pxi"
include "lexbor.pxi"
include "markup.pxi"
include "index.pxi"
include "prose.pxi"
include "weblists.pxi"
include "submenus.pxi"
include "hrefs.pxi"
include "scanning.pxi"

# What an element inherits from those around it.
cdef struct Context:
    int depth
    size_t block_path  # The size of the nearest block's DOM path.
    int heading
    ZoneNumber zone
    bint in_content  # Inside main or article, where a header or footer is the content's own.
    int above  # The menu entry that links here stand under.
    int entry  # Where the links of the list item around start, or -1.
    bint current


@cython.final
@cython.no_gc
cdef class PendingLink:
    """A link whose web list is not yet known."""

    cdef str url, anchor, rel, fragment
    cdef ZoneNumber zone
    cdef int path, above, block
    cdef bint current

    cdef object finished(self, int web_list):
        zone = ZONES[<int> self.zone]
        return Link(
            self.url, self.anchor, zone, self.path, web_list, self.above, self.rel, self.fragment, self.current, self.block
        )


@cython.final
cdef class Walk:
    cdef readonly list blocks, links, images, marks, regions, hidden_runs
    cdef readonly tuple paths
    cdef readonly Index index
    cdef readonly int words
    cdef HrefResolver resolver
    cdef Prose prose
    cdef WebLists lists
    cdef list found
    cdef Py_ssize_t link_characters

    def __cinit__(self, tree, HrefResolver resolver not None):
        cdef Attributes attributes
        cdef PendingLink link
        self.resolver, self.prose, self.lists, self.index = resolver, Prose(), WebLists(), Index(tree)
        self.found, self.images, self.marks, self.regions, self.hidden_runs = [], [], [], [], []
        for outer in filter(None, (tree.root, tree.head)):
            read_attributes(pointer_of(outer), &attributes)
            self.index.add_types(&attributes)
        if tree.head is not None:
            self.head(pointer_of(tree.head))
        if tree.body is not None:
            read_attributes(pointer_of(tree.body), &attributes)
            self.index.add_by_attributes(pointer_of(tree.body), &attributes)
            self.children(pointer_of(tree.body), Context(0, 0, 0, MAIN, False, -1, -1, False))
        self.prose.end_block(MAIN, 0, 0)
        self.blocks, self.paths, self.words = self.prose.blocks, tuple(self.prose.paths), self.prose.words
        self.links = [link.finished(self.lists.of_link[number]) for number, link in enumerate(self.found)]

    cdef int head(self, Node parent) except -1:
        cdef Node node = first_child(parent)
        while node:
            if tag_for(tag_of(node)).is_indexed:
                self.index.add(TAG_NAMES[tag_of(node)], node)
            node = next_sibling(node)
        return 0

    cdef int children(self, Node parent, Context place) except -1:
        cdef vector[Sibling] siblings
        cdef Attributes attributes
        cdef int first_element, first_link = len(self.found), links_before = first_link
        cdef Node node, following = first_child(parent)
        cdef const Tag* tag
        while following:
            node = following
            following = next_sibling(node)
            if type_of(node) == TEXT_NODE:
                self.prose.add(text_of(node))
                continue
            tag = tag_for(tag_of(node))
            if tag.is_indexed:
                self.index.add(TAG_NAMES[tag.code], node)
            if tag.kind == BREAK:
                self.prose.space()
            if tag.kind <= BREAK:
                continue
            first_element = self.lists.tags.size()
            if first_element >= MAX_ELEMENTS:
                break
            self.lists.tags.push_back(tag.code)
            self.lists.depths.push_back(place.depth)
            read_attributes(node, &attributes)
            self.index.add_by_attributes(node, &attributes)
            self.element(node, tag, &attributes, siblings, place)
            if len(self.found) > links_before:
                siblings.push_back(
                    Sibling(first_element, self.lists.tags.size(), links_before, len(self.found), attributes.of[<int> BOX])
                )
                links_before = len(self.found)
            # Links side by side in a menu are separate words, though no space stands between them.
            if tag.kind == LINK and attributes.of[<int> HREF].data and following and tag_of(following) == tag.code:
                self.prose.space()
        # Links in a sentence are siblings too, but no list.
        if siblings.size() > 1 and not (self.prose.pending and self.is_sentence(first_link)):
            self.lists.add_siblings(siblings)
        return 0

    cdef int element(
        self, Node node, const Tag* tag, const Attributes* attributes, const vector[Sibling]& siblings, Context outer
    ) except -1:
        cdef Prose prose = self.prose
        cdef size_t outer_path = prose.path.size()
        cdef Span step_name = span(NULL, 0)
        cdef Meaning meaning
        cdef Context inner = outer
        if tag.kind == IMAGE:
            return self.image(tag, attributes)
        if outer.depth >= MAX_DEPTH:
            return self.flat_text(node)
        meaning = describe(tag, attributes, &step_name)
        append_step(prose.path, tag, step_name)
        inner.depth += 1
        inner.heading = tag.heading or outer.heading
        if meaning.is_set or tag.kind == LINK or (tag.kind > BLOCK and first_child(node)):
            self.meaningful_element(node, tag.kind, meaning, attributes, siblings, outer, inner)
        elif not first_child(node):
            if tag.kind >= BLOCK and prose.pending:
                prose.space()
        elif tag.kind == BLOCK:
            prose.end_block(outer.zone, outer.heading, outer.block_path)
            inner.block_path = prose.path.size()
            if outer.zone == NAV and 0 <= outer.entry < len(self.found):  # A panel that a menu entry opens.
                inner.above, inner.entry, inner.current = outer.entry, -1, False
            self.children(node, inner)
            prose.end_block(outer.zone, inner.heading, inner.block_path)
        else:
            self.children(node, inner)
        prose.path.resize(outer_path)
        return 0

    cdef int meaningful_element(
        self,
        Node node,
        Kind kind,
        Meaning meaning,
        const Attributes* attributes,
        const vector[Sibling]& siblings,
        Context outer,
        Context inner,
    ) except -1:
        """A link, a list, or an element whose markup says what it is."""
        cdef Prose prose = self.prose
        cdef int first_link = len(self.found)
        cdef bint is_block, current = meaning.current or (outer.current and kind < ITEM)
        inner.zone = zone_within(outer, meaning.zone)
        is_block = kind >= BLOCK or inner.zone != outer.zone or meaning.hidden > 0
        if is_block:
            prose.end_block(outer.zone, outer.heading, outer.block_path)
            inner.block_path = prose.path.size()
        if kind == ITEM:
            inner.entry = first_link
        elif kind >= DEFINITION or (meaning.submenu and is_block):
            inner.above = entry_above(
                node, kind, meaning.submenu, siblings, self.lists.tags, outer.above, outer.entry, first_link
            )
            if inner.above != outer.above:
                inner.entry, current = -1, False
        inner.in_content = outer.in_content or meaning.zone == MAIN or kind == ARTICLE
        inner.current = current and kind != LIST
        cdef size_t first_piece = prose.pieces.size()
        cdef Py_ssize_t first_block = len(prose.blocks), first_image = len(self.images), first_mark = len(self.marks)
        cdef Py_ssize_t linked_before = self.link_characters
        self.children(node, inner)

        cdef PendingLink link = None
        if kind == LINK and attributes.of[<int> HREF].data:
            link = self.link(node, attributes, first_piece, first_image)
        if link is not None:
            link.zone, link.above, link.current, link.block = inner.zone, outer.above, current, first_block
            meaning.mark = AUTHOR_MARK if link.rel == "author" else meaning.mark
        if meaning.mark != NO_MARK and len(self.marks) < MAX_MARKS:
            self.mark(meaning.mark, attributes, inner.zone, first_piece, first_block)
        if is_block:
            prose.end_block(inner.zone, inner.heading, inner.block_path)
        if meaning.hidden:
            self.hidden_runs.append((slice(first_block, len(prose.blocks)), meaning.hidden))
        if inner.zone != outer.zone and inner.zone != MAIN:
            blocks, links = slice(first_block, len(prose.blocks)), slice(first_link, len(self.found))
            marks, linked = slice(first_mark, len(self.marks)), self.link_characters - linked_before
            zone, around = ZONES[<int> inner.zone], ZONES[<int> outer.zone]
            self.regions.append(Region(zone, around, meaning.by_name, blocks, links, marks, linked))
        return 0

    cdef PendingLink link(self, Node node, const Attributes* attributes, size_t first_piece, Py_ssize_t first_image):
        """Add the link, if it leads to a web page."""
        cdef Span href = attributes.of[<int> HREF]
        cdef size_t end = find_byte(href, c"#")
        cdef str anchor = self.prose.label(first_piece)
        cdef str url = self.resolver.resolve(decoded(part(href, 0, end))) if len(self.found) < MAX_LINKS else None
        self.link_characters += len(anchor)
        if url is None:
            if contains_in_any_case(part(href, 0, min(end, strlen("javascript:"))), "javascript:"):
                self.index.add("handler", node)
            return None
        if not anchor:
            anchor = self.images[first_image] if len(self.images) > first_image else own_label(attributes)
        elif not url.startswith(self.resolver.root):
            self.index.add_outside_link(url, node)
        cdef PendingLink link = PendingLink.__new__(PendingLink)
        link.url, link.anchor, link.path = url, anchor, self.prose.path_number(self.prose.path.size())
        link.rel = decoded(first_characters(attributes.of[<int> REL], 60))
        link.rel = link.rel.lower() if link.rel else ""
        link.fragment = decoded(first_characters(part(href, end, href.size), 61))
        self.found.append(link)
        self.lists.of_link.push_back(-1)
        return link

    cdef int mark(
        self, MarkNumber kind, const Attributes* attributes, ZoneNumber zone, size_t first_piece, Py_ssize_t block
    ) except -1:
        cdef Span given = attributes.of[<int> (DATETIME if attributes.of[<int> DATETIME].size else CONTENT)]
        text = decoded(first_characters(given, MAX_LABEL)) or self.prose.label(first_piece)
        if text:
            path = self.prose.path_number(self.prose.path.size())
            self.marks.append(Mark(MARKS[<int> kind], text, ZONES[<int> zone], path, block))
        return 0

    cdef int image(self, const Tag* tag, const Attributes* attributes) except -1:
        cdef size_t outer_path = self.prose.path.size()
        append_step(self.prose.path, tag, span(NULL, 0))
        self.prose.path_number(self.prose.path.size())
        self.prose.path.resize(outer_path)
        if not is_blank(attributes.of[<int> ALT]):
            self.images.append(tidy_label(attributes.of[<int> ALT]))
        if not is_blank(attributes.of[<int> TITLE]):
            self.images.append(tidy_label(attributes.of[<int> TITLE]))
        return 0

    cdef int flat_text(self, Node root) except -1:
        """Add all the text under an element as one piece, with no recursion."""
        cdef string text
        cdef Span piece
        cdef bint is_first = True
        cdef Node node = root
        while node:
            if type_of(node) == TEXT_NODE and shows_text(parent_of(node)):
                piece = text_of(node)
                if not is_first:
                    text.push_back(c" ")
                text.append(<const char*> piece.data, piece.size)
                is_first = False
            node = next_within(node, root)
        return self.prose.add(span(text.data(), text.size()))

    cdef bint is_sentence(self, Py_ssize_t first_link) except -1:
        cdef Py_ssize_t number, linked = 0
        for number in range(first_link, len(self.found)):
            linked += len((<PendingLink> self.found[number]).anchor) + 4
        return len(self.prose.label(self.prose.flushed)) > 20 + linked


cdef inline bint shows_text(Node element) noexcept:
    return tag_for(tag_of(element)).kind > BREAK


cdef ZoneNumber zone_within(Context outer, ZoneNumber own) noexcept:
    """Inside the content, a header or a footer is the content's own. A menu in the footer is still footer."""
    if own == NO_ZONE or (outer.in_content and (own == HEADER or own == FOOTER)):
        return outer.zone
    is_closed = outer.zone == FOOTER or is_strong(outer.zone)
    return outer.zone if is_closed and own != MAIN and own != NOTICE else own


cdef str own_label(const Attributes* attributes):
    cdef Span* of = <Span*> &attributes.of[0]
    return tidy_label(of[<int> (ARIA_LABEL if of[<int> ARIA_LABEL].size else TITLE if of[<int> TITLE].size else ALT)])


def base_href(tree):
    cdef Attributes attributes
    cdef Node top = pointer_of(tree.root), node = top
    while node:
        if tag_of(node) == BASE:
            read_attributes(node, &attributes)
            if attributes.of[<int> HREF].data:
                return decoded(attributes.of[<int> HREF])
        node = next_within(node, top)
    return None


def elements_with_text(root, test):
    cdef Node top = pointer_of(root), node = top
    cdef Span text
    found = []
    while node:
        if type_of(node) == TEXT_NODE and shows_text(parent_of(node)):
            text = text_of(node)
            if not is_blank(text) and test(decoded(text)):
                found.append(wrapped(parent_of(node), root.parser))
        node = next_within(node, top)
    return found
