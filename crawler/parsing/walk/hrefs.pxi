# From an href to an absolute URL, by a browser's rules. Most need no more than a prefix.

cdef object joined = lru_cache(maxsize=4096)(urls.resolve)  # Pages of a site repeat their menus.


@cython.final
cdef class HrefResolver:
    cdef object encoding
    cdef str base, origin, folder
    cdef readonly str root

    def __cinit__(self, str base_url not None, encoding=lambda: "utf-8"):
        self.encoding = encoding
        self.base = urls.resolve(base_url, base_url) or base_url
        address = self.base.partition("?")[0]
        self.origin = urls.origin_of(address)
        self.root = self.origin + "/"
        self.folder = max(address[: address.rfind("/") + 1], self.root, key=len)

    cpdef str resolve(self, str href):
        cdef str url
        if not href or len(href) > MAX_URL_CHARACTERS:
            return None if href else self.base
        if href.startswith(("mailto:", "tel:", "javascript:")):
            return None
        if "?" in href and not href.isascii():
            href = with_encoded_query(href, self.encoding())
        if href.startswith(self.root):
            url = href if is_plain(href, len(self.origin)) else joined(self.root, href)
        elif href[0] == "/":
            url = self.origin + href if is_plain(href, 0) else joined(self.root, href)
        elif href.startswith(("https://", "http://")):
            url = joined(self.root, href)
        elif href[0] == "." or (href[0].isalnum() and ":" not in href):
            url = self.folder + href if is_plain(href, 0) else joined(self.folder, href)
        else:
            url = joined(self.base, href)
        return url if url and len(url) <= MAX_URL_CHARACTERS else None


cdef bint is_plain(str href, Py_ssize_t start) except -1:
    """Whether a browser leaves this path and query as they are: nothing to escape, no host, and no dot segment."""
    cdef Py_ssize_t at
    cdef Py_UCS4 character
    cdef bint in_query = False, starts_segment = True
    for at in range(start, len(href)):
        character = href[at]
        if character > 127:
            return False
        if is_lower(character) or is_upper(character) or is_digit(character) or character in "_~-":
            starts_segment = False
        elif in_query:
            if character not in "%+,=&./":
                return False
        elif character == "?":
            in_query = True
        elif character == "/" and (at == start or not starts_segment):
            starts_segment = True
        elif starts_segment or character not in "%+,=.":
            return False
    return True


cdef str with_encoded_query(str href, str encoding):
    """Browsers send a path as UTF-8, and a query in the page's encoding. A character that it lacks goes as `&#N;`."""
    path, _, query = href.partition("?")
    parts = []
    for character in list(query):
        encoded = b"" if character.isascii() else character.encode(encoding, "xmlcharrefreplace")
        parts.append(quote(encoded, safe="") if encoded else character)
    return f"{path}?{''.join(parts)}"
