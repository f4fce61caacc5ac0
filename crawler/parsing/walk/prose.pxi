# A page's visible text as the walk meets it, gathered into blocks, each with its DOM path.

cdef enum:
    LABEL_PIECES = 50


@cython.final
cdef class Prose:
    cdef list blocks
    cdef dict paths
    cdef unordered_map[string, int] numbers  # The same in UTF-8, so that a known path need not be decoded.
    cdef string wanted
    cdef string path  # Of the element being read. An ancestor's path is a start of it, and is known by its size.
    cdef string text  # Every piece so far: text nodes, and the spaces put between them.
    cdef vector[size_t] pieces  # Where each starts.
    cdef size_t flushed  # The pieces from here on belong to the block being read.
    cdef bint pending  # Whether those hold more than white space.
    cdef Py_ssize_t characters
    cdef int words

    def __cinit__(self):
        self.blocks, self.paths = [], {"": 0}

    cdef int add(self, Span text) except -1:
        if not is_blank(text):
            self.pieces.push_back(self.text.size())
            self.text.append(<const char*> text.data, text.size)
            self.pending = True
        elif self.pending:
            self.space()
        return 0

    cdef int space(self) except -1:
        self.pieces.push_back(self.text.size())
        self.text.push_back(c" ")
        return 0

    cdef Span between(self, size_t first_piece, size_t end_piece) noexcept:
        cdef size_t start = self.pieces[first_piece] if first_piece < self.pieces.size() else self.text.size()
        cdef size_t end = self.pieces[end_piece] if end_piece < self.pieces.size() else self.text.size()
        return span(self.text.data() + start, end - start)

    cdef int end_block(self, ZoneNumber zone, int heading, size_t path) except -1:
        cdef Span whole
        if not self.pending:
            return 0
        if self.characters < MAX_CHARACTERS and len(self.blocks) < MAX_BLOCKS:
            whole = self.between(self.flushed, self.pieces.size())
            text = squeezed(first_characters(whole, MAX_CHARACTERS - self.characters), &self.words)
            if text:
                self.characters += len(text)
                self.blocks.append(Block(text, ZONES[<int> zone], heading, self.path_number(path)))
        self.space()  # Between the blocks of a label.
        self.flushed, self.pending = self.pieces.size(), False
        return 0

    cdef str label(self, size_t first_piece):
        """The start of the text from that piece on."""
        cdef Span text = self.between(first_piece, first_piece + LABEL_PIECES)
        return squeezed(first_characters(text, 5 * MAX_LABEL))[:MAX_LABEL]

    cdef int path_number(self, size_t size) except -1:
        self.wanted.assign(self.path, 0, size)
        found = self.numbers.find(self.wanted)
        if found != self.numbers.end():
            return dereference(found).second
        if len(self.paths) >= MAX_PATHS:
            return 0
        cdef int number = self.paths.setdefault(decoded(span(self.path.data(), size))[:MAX_PATH], len(self.paths))
        if self.numbers.size() < 10 * MAX_PATHS:
            self.numbers[self.wanted] = number
        return number


cdef inline str tidy_label(Span text):
    return squeezed(first_characters(text, MAX_LABEL))
