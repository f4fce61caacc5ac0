# Quick passes over a page's text, which spare most pages a slower and exact search.

cdef enum:
    LATIN_END = 0x250  # Letters below it lose their accents.
    FILTER_SIZE = 1 << 14
    MAX_DIGIT_GAP = 3

cdef vector[Py_UCS4] LATIN_LETTERS = [  # Each as it is compared, or 0 if it is no letter or digit.
    (ord(fold(letter)) if len(fold(letter)) == 1 else ord(letter.lower()[0])) if letter.isalnum() else 0
    for letter in map(chr, range(LATIN_END))
]


cdef inline bint is_invisible(Py_UCS4 character) noexcept:
    """Whether `fold` removes it."""
    return character == 0xAD or 0x300 <= character <= 0x36F or 0x200B <= character <= 0x200D


cdef inline uint64_t next_word_hash(str text, Py_ssize_t* at) noexcept:
    """Of the next word, whatever its case and accents, and 0 at the end. It moves `at` past the word."""
    cdef int kind = PyUnicode_KIND(text)
    cdef void* data = PyUnicode_DATA(text)
    cdef Py_ssize_t position = at[0], size = PyUnicode_GET_LENGTH(text)
    cdef Py_UCS4 character, letter
    cdef const Py_UCS4* latin_letters = LATIN_LETTERS.data()
    cdef uint64_t word = 0
    while position < size:
        character = PyUnicode_READ(kind, data, position)
        position += 1
        if character < LATIN_END:
            letter = latin_letters[character]
        else:
            letter = Py_UNICODE_TOLOWER(character) if Py_UNICODE_ISALNUM(character) else 0
        if letter:
            word = (word + <uint64_t> letter) * HASH_PRIME
        elif word and not is_invisible(character):
            break
    at[0] = position
    return word


cdef inline uint64_t pair_hash(uint64_t first, uint64_t second) noexcept:
    return (first ^ first >> 29) * HASH_PRIME + second


cdef inline size_t filter_place(uint64_t word) noexcept:
    return (word ^ word >> 40) % FILTER_SIZE


@cython.final
cdef class PhraseFilter:
    cdef unordered_set[uint64_t] endings  # The hash of each phrase's last two words, or of its only one.
    cdef vector[unsigned char] may_end  # By the hash of a last word.

    def __cinit__(self, phrases):
        cdef Py_ssize_t at
        cdef uint64_t before, last, word
        self.may_end.resize(FILTER_SIZE)
        for phrase in phrases:
            for form in (phrase, fold(phrase)):
                at, before, last = 0, 0, 0
                word = next_word_hash(form, &at)
                while word:
                    before, last, word = last, word, next_word_hash(form, &at)
                self.endings.insert(pair_hash(before, last))
                self.may_end[filter_place(last)] = True

    def may_match(self, str text not None):
        return self.matches(text, 1) > 0

    def count(self, str text not None):
        return self.matches(text, len(text))

    cdef Py_ssize_t matches(self, str text, Py_ssize_t enough) noexcept:
        cdef Py_ssize_t at = 0, found = 0
        cdef const unsigned char* may_end = self.may_end.data()
        cdef uint64_t before = 0, word = next_word_hash(text, &at)
        while word and found < enough:
            if may_end[filter_place(word)]:
                found += self.endings.count(pair_hash(0, word)) + (before and self.endings.count(pair_hash(before, word)))
            before, word = word, next_word_hash(text, &at)
        return found


def is_utf8(bytes data not None):
    """Python's decoder is given only the runs beyond ASCII, which spares building the whole page as a string."""
    cdef const char* start = data
    cdef size_t at = 0, end, size = len(data)
    cdef uint64_t eight
    cdef string others
    while at < size:
        if at + 8 <= size:
            memcpy(&eight, start + at, 8)
            if not eight & 0x8080808080808080ULL:
                at += 8
                continue
        end = at
        while end < size and start[end] & 0x80:
            end += 1
        if end > at:
            others.append(start + at, end - at)
            others.push_back(c" ")
        at = end + 1
    try:
        PyUnicode_DecodeUTF8(others.data(), others.size(), "strict")
    except UnicodeDecodeError:
        return False
    return True


def digit_groups(str text not None, Py_ssize_t min_digits):
    cdef int kind = PyUnicode_KIND(text)
    cdef void* data = PyUnicode_DATA(text)
    cdef Py_ssize_t at, start = 0, end = 0, digits = 0
    cdef list groups = []
    for at in range(PyUnicode_GET_LENGTH(text)):
        if not c"0" <= PyUnicode_READ(kind, data, at) <= c"9":
            continue
        if not digits or at - end > MAX_DIGIT_GAP:
            if digits >= min_digits:
                groups.append((start, end))
            start, digits = at, 0
        end, digits = at + 1, digits + 1
    return [*groups, (start, end)] if digits >= min_digits else groups
