# A page's elements by kind. The walk fills it, which saves a search for each kind.

@cython.final
cdef class Index:
    cdef dict by_kind
    cdef object parser
    cdef readonly list types, outside_links
    cdef readonly bint has_password

    def __cinit__(self, parser):
        self.by_kind, self.parser, self.types, self.outside_links = {}, parser, [], []

    cdef add(self, str kind, Node node):
        cdef list nodes = self.by_kind.get(kind)
        if nodes is None:
            nodes = self.by_kind[kind] = []
        if len(nodes) < MAX_TAGS:
            nodes.append(wrapped(node, self.parser))

    cdef add_outside_link(self, str url, Node node):
        if len(self.outside_links) < MAX_TAGS:
            self.outside_links.append((url, wrapped(node, self.parser)))

    cdef add_by_attributes(self, Node node, const Attributes* attributes):
        if contains_in_any_case(attributes.of[<int> TYPE], "password"):
            self.has_password = True
        if attributes.of[<int> ONCLICK].data or attributes.of[<int> DATA_HREF].data:
            self.add("handler", node)
        if attributes.of[<int> ITEMPROP].size:
            self.add("item", node)
        self.add_types(attributes)

    cdef add_types(self, const Attributes* attributes):
        cdef Span types = attributes.of[<int> (ITEMTYPE if attributes.of[<int> ITEMTYPE].size else TYPEOF)]
        if types.size and len(self.types) < MAX_TAGS:
            self.types.append(decoded(first_characters(types, MAX_LABEL)))

    def all(self, str kind):
        return self.by_kind.get(kind) or []
