# Web lists: sibling elements of similar HTML structure and, on a rendered page, with aligned boxes.

cdef enum:
    SMALL_RECORD = 30  # Elements. Larger records are compared by their first so many, and keep the lists inside them.
    MAX_RECORD = 300  # Elements. Anything larger is a part of the layout.
    MAX_SHAPES = 8  # Kinds of sibling that are told apart under one parent.
    ALIGNED = 2  # Pixels.

cdef double MAX_DISTANCE = 0.5  # Normalised edit distance between two records of one list.

# An element that holds links, by its ranges in the page's elements and in its links.
cdef struct Sibling:
    int start
    int end
    int first_link
    int end_link
    Span box


@cython.final
cdef class WebLists:
    """Numbers a page's lists. The walk appends to `tags`, `depths` and `of_link` in document order."""

    cdef string tags, depths
    cdef vector[int] of_link
    cdef int count

    cdef int add_siblings(self, const vector[Sibling]& siblings) except -1:
        cdef vector[string] shapes
        cdef vector[vector[Sibling]] groups
        cdef Sibling record
        cdef size_t index, group
        for index in range(siblings.size()):
            record = siblings[index]
            if record.end - record.start > MAX_RECORD:
                continue
            shape = self.shape_of(record)
            group = 0
            while group < shapes.size() and not are_alike(shapes[group], shape):
                group += 1
            if group == shapes.size() < MAX_SHAPES:
                shapes.push_back(shape)
                groups.resize(shapes.size())
            if group < groups.size():
                groups[group].push_back(record)
        for group in range(groups.size()):
            if groups[group].size() > 1 and groups[group][0].box.size:
                self.number_aligned(groups[group])
            elif groups[group].size() > 1:
                self.number(groups[group], 0, groups[group].size())
        return 0

    cdef int first_list_tag(self, int start, int end) noexcept:
        while start < end and <unsigned char> self.tags[start] != UL and <unsigned char> self.tags[start] != OL:
            start += 1
        return min(start, end)

    cdef string shape_of(self, Sibling record) except *:
        """Its first tags, breadth first. A menu entry has the same shape with or without a submenu."""
        cdef int at, end = self.first_list_tag(record.start + 2, record.end)
        cdef size_t size = min(end - record.start, <int> SMALL_RECORD)
        cdef char depth = self.depths[record.start]
        cdef string shape
        if size <= 3:
            return self.tags.substr(record.start, size)
        while shape.size() < size:
            for at in range(record.start, end):
                if self.depths[at] == depth and shape.size() < size:
                    shape.push_back(self.tags[at])
            depth += 1
        return shape

    cdef void number(self, const vector[Sibling]& records, size_t first, size_t end) noexcept:
        """Make these records one list. A large record, or one with a list inside, keeps its own lists."""
        cdef Sibling record
        cdef size_t index
        cdef int link
        for index in range(first, end):
            record = records[index]
            whole = record.end_link - record.first_link == 1 or (
                record.end - record.start <= SMALL_RECORD and self.first_list_tag(record.start, record.end) == record.end
            )
            for link in range(record.first_link, record.end_link):
                if whole or self.of_link[link] < 0:
                    self.of_link[link] = self.count
        self.count += 1

    cdef int number_aligned(self, const vector[Sibling]& records) except -1:
        """Split similar siblings into columns, rows and tiles. A closed submenu has no box, and stays one list."""
        cdef size_t index, first = 0
        corners = []
        try:
            for index in range(records.size()):
                x, y, _, _ = map(float, decoded(records[index].box).split())
                corners.append((x, y))
        except ValueError:
            self.number(records, 0, records.size())
            return 0
        for index in range(1, records.size() + 1):
            # It follows the record before, or starts a new row of tiles under the first of the run.
            if index < records.size() and (
                are_aligned(corners[index], corners[index - 1]) or are_aligned(corners[index], corners[first])
            ):
                continue
            if index - first > 1:
                self.number(records, first, index)
            first = index
        return 0


cdef bint are_aligned(tuple one, tuple other) except -1:
    return abs(one[0] - other[0]) <= ALIGNED or abs(one[1] - other[1]) <= ALIGNED


cdef bint are_alike(const string& one, const string& other) noexcept:
    """Whether two shapes have the same first tag and a small Levenshtein distance."""
    cdef int row[<int> SMALL_RECORD + 1]
    cdef int i, j, diagonal, above, rows = one.size(), columns = other.size()
    if one == other or one[0] != other[0]:
        return one[0] == other[0]
    for j in range(columns + 1):
        row[j] = j
    for i in range(rows):
        diagonal, row[0] = i, i + 1
        for j in range(columns):
            above = row[j + 1]
            row[j + 1] = min(above + 1, row[j] + 1, diagonal + (one[i] != other[j]))
            diagonal = above
    return row[columns] <= MAX_DISTANCE * max(rows, columns)
