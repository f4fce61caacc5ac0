# The ways in which HTML puts a list of links under another link.

cdef int entry_above(
    Node node,
    Kind kind,
    bint named_submenu,
    const vector[Sibling]& siblings,
    const string& tags,
    int above,
    int item_start,
    int links_so_far,
) noexcept:
    """The index of the link that the links in `node`, the last element of `tags`, stand under."""
    cdef Sibling before = siblings.back() if siblings.size() else Sibling(0, -1, 0, 0, span(NULL, 0))
    cdef int last = <int> tags.size() - 1
    cdef bint has_one_link = before.end_link == before.first_link + 1
    cdef bint follows_one_link = has_one_link and before.end == last
    cdef uintptr_t parent = tag_of(parent_of(node))
    if kind == DEFINITION:
        return before.first_link if follows_one_link and starts_with_list(node) else above
    if follows_one_link and tag_for(<unsigned char> tags[before.start]).heading:
        return before.first_link
    if 0 <= item_start < links_so_far:
        return item_start
    if named_submenu and siblings.size() == 1 and has_one_link:
        return before.first_link
    if follows_one_link and (parent == UL or parent == OL):
        return before.first_link  # The item before a list that is nested with no item around it.
    follows_button = last > 0 and <unsigned char> tags[last - 1] == BUTTON
    return UNDER_LABEL if above == -1 and (item_start >= 0 or follows_button) else above


cdef bint starts_with_list(Node node) noexcept:
    cdef Node child = first_child(node)
    while child and type_of(child) == TEXT_NODE:
        child = next_sibling(child)
    return child != NULL and (tag_of(child) == DL or tag_of(child) == UL)
