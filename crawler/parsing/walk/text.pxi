# UTF-8 text that is read in place. White space is what str.split() takes for it, and limits count characters.

cdef struct Span:
    const unsigned char* data  # NULL where there is no such text, as of an attribute that is absent.
    size_t size


cdef inline Span span(const void* data, size_t size) noexcept:
    cdef Span text
    text.data, text.size = <const unsigned char*> data, size
    return text


cdef inline Span part(Span text, size_t start, size_t end) noexcept:
    return span(text.data + start, end - start)


cdef inline str decoded(Span text):
    return PyUnicode_DecodeUTF8(<const char*> text.data, text.size, "replace") if text.size else ""


cdef inline bint equals(Span text, const char* other) noexcept:
    return text.size == strlen(other) and (text.size == 0 or memcmp(text.data, other, text.size) == 0)


cdef inline bint starts_with(Span text, Span start) noexcept:
    return text.size >= start.size and (start.size == 0 or memcmp(text.data, start.data, start.size) == 0)


cdef inline size_t find_byte(Span text, unsigned char byte) noexcept:
    """Its first position, or the text's size."""
    cdef const void* found = NULL
    if text.size:
        found = memchr(text.data, byte, text.size)
    return <size_t> (<const unsigned char*> found - text.data) if found else text.size


cdef uint64_t HASH_PRIME = 0x100000001B3


cdef inline uint64_t hash_of(Span text) noexcept:
    """FNV-1a."""
    cdef uint64_t value = 0xCBF29CE484222325
    cdef size_t at
    for at in range(text.size):
        value = (value ^ text.data[at]) * HASH_PRIME
    return value


cdef inline bint is_upper(unsigned char byte) noexcept:
    return c"A" <= byte <= c"Z"


cdef inline bint is_lower(unsigned char byte) noexcept:
    return c"a" <= byte <= c"z"


cdef inline bint is_digit(unsigned char byte) noexcept:
    return c"0" <= byte <= c"9"


cdef inline unsigned char lowered(unsigned char byte) noexcept:
    return byte + 32 if is_upper(byte) else byte


cdef bint contains_in_any_case(Span text, const char* word) noexcept:
    """`word` is ASCII in lower case."""
    cdef size_t start, matched, size = strlen(word)
    for start in range(text.size + 1 - size if text.size >= size else 0):
        matched = 0
        while matched < size and lowered(text.data[start + matched]) == word[matched]:
            matched += 1
        if matched == size:
            return True
    return False


cdef Span first_characters(Span text, size_t limit) noexcept:
    cdef size_t at, count = 0
    for at in range(text.size if text.size > limit else 0):
        if text.data[at] & 0xC0 != 0x80:
            if count == limit:
                return part(text, 0, at)
            count += 1
    return text


cdef unsigned char[256] ASCII_SPACES = [chr(byte).isspace() and byte < 128 for byte in range(256)]


cdef inline size_t space_at(Span text, size_t at) noexcept:
    """The size in bytes of the white space character that starts there, or 0."""
    cdef const unsigned char* here = text.data + at
    cdef size_t left = text.size - at
    if here[0] < 0xC2:
        return ASCII_SPACES[here[0]]
    if here[0] == 0xC2:
        return 2 if left >= 2 and (here[1] == 0x85 or here[1] == 0xA0) else 0
    if 0xE1 <= here[0] <= 0xE3 and left >= 3:
        return 3 * Py_UNICODE_ISSPACE(<Py_UCS4> ((here[0] & 0x0F) << 12 | (here[1] & 0x3F) << 6 | here[2] & 0x3F))
    return 0


cdef inline Span next_word(Span text, size_t* at) noexcept:
    """The next run without white space, and an empty one at the end. It moves `at` past the run."""
    cdef size_t start = at[0], end, space
    while start < text.size:
        space = space_at(text, start)
        if not space:
            break
        start += space
    end = start
    while end < text.size and (32 < text.data[end] < 0xC2 or not space_at(text, end)):
        end += 1
    at[0] = end
    return part(text, start, end)


cdef inline bint is_blank(Span text) noexcept:
    cdef size_t at = 0, space = 1
    while space and at < text.size:
        space = space_at(text, at)
        at += space
    return space > 0


cdef string squeezed_buffer  # Used by one call at a time, since the GIL is held.


cdef str squeezed(Span text, int* words=NULL):
    """With one space between words, and none around. The words are added to `words`."""
    cdef size_t at = 0, size = 0, space, count = 0
    cdef bint is_space, follows_space = True
    if squeezed_buffer.size() <= text.size:
        squeezed_buffer.resize(text.size + 1)
    cdef unsigned char* out = <unsigned char*> &squeezed_buffer[0]
    while at < text.size:  # It has no branch at the ends of words, which the processor could not foresee.
        space = ASCII_SPACES[text.data[at]] if text.data[at] < 0xC2 else space_at(text, at)
        is_space = space > 0
        out[size] = c" " if is_space else text.data[at]
        size += not (is_space & follows_space)
        count += follows_space & (not is_space)
        at += space + (not is_space)
        follows_space = is_space
    if words:
        words[0] += count
    return decoded(span(out, size - follows_space)) if size else ""
