# lexbor's DOM, through the functions that selectolax's own library exports. Nothing here knows a node's layout.

ctypedef void* Node
ctypedef Node (*Step)(Node) noexcept
ctypedef const unsigned char* (*TextOf)(Node, size_t*) noexcept
ctypedef uintptr_t (*TagOf)(Node) noexcept
ctypedef int (*TypeOf)(Node) noexcept

cdef enum:
    ELEMENT_NODE = 1
    TEXT_NODE = 3


cdef void* lexbor_function(bytes name) except NULL:
    cdef bytes path = os.fsencode(selectolax.lexbor.__file__)
    cdef void* library = dlopen(path, RTLD_NOW)
    cdef void* function = dlsym(library, name) if library else NULL
    if not function:
        raise ImportError(f"this build of selectolax does not export {name.decode()}")
    return function


cdef Step first_child = <Step> lexbor_function(b"lxb_dom_node_first_child_noi")
cdef Step next_sibling = <Step> lexbor_function(b"lxb_dom_node_next_noi")
cdef Step parent_of = <Step> lexbor_function(b"lxb_dom_node_parent_noi")
cdef Step first_attribute = <Step> lexbor_function(b"lxb_dom_element_first_attribute_noi")
cdef Step next_attribute = <Step> lexbor_function(b"lxb_dom_element_next_attribute_noi")
cdef TextOf attribute_name = <TextOf> lexbor_function(b"lxb_dom_attr_qualified_name")
cdef TextOf attribute_value = <TextOf> lexbor_function(b"lxb_dom_attr_value_noi")
cdef TextOf text_content = <TextOf> lexbor_function(b"lxb_dom_node_text_content")
cdef TagOf tag_of = <TagOf> lexbor_function(b"lxb_dom_node_tag_id_noi")
cdef TypeOf type_of = <TypeOf> lexbor_function(b"lxb_dom_node_type_noi")


cdef inline Span read_text(TextOf function, Node node) noexcept:
    cdef size_t size = 0
    cdef const unsigned char* data = function(node, &size)
    return span(data, size) if data else span(<const char*> b"", 0)


cdef inline Span text_of(Node node) except *:
    """A text node's content. lexbor copies it, and frees the copy with the document."""
    cdef size_t size = 0
    cdef const unsigned char* data = text_content(node, &size)
    if not data:
        raise MemoryError
    return span(data, size)


cdef inline Node next_within(Node node, Node root) noexcept:
    """The next node under `root` in document order, or NULL."""
    cdef Node following = first_child(node)
    while not following and node != root:
        following, node = next_sibling(node), parent_of(node)
    return following


cdef inline Node pointer_of(node) except NULL:
    if type(node) is not LexborNode:
        raise TypeError("expected a LexborNode")
    return <Node> <uintptr_t> node.mem_id


cdef Py_ssize_t find_pointer_slot() except -1:
    """Which word of a LexborNode holds its node. selectolax has no public way to wrap one."""
    root = LexborHTMLParser("").root
    for slot in range(LexborNode.__basicsize__ // sizeof(Node)):
        if (<Node*> <PyObject*> root)[<Py_ssize_t> slot] == pointer_of(root):
            return slot
    raise ImportError("this release of selectolax keeps its nodes in an unknown way")


cdef Py_ssize_t POINTER_SLOT = find_pointer_slot()


cdef object wrapped(Node node, parser):
    """The node as a LexborNode, which keeps its document alive."""
    wrapper = LexborNode.__new__(LexborNode)
    (<Node*> <PyObject*> wrapper)[POINTER_SLOT] = node
    wrapper.parser = parser
    return wrapper
