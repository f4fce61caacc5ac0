# What an element's tag and attributes say about it.

cdef enum Kind:
    SKIPPED, BREAK, IMAGE, INLINE, LINK, TIME
    BLOCK  # From here on, an element starts a new block of text.
    ARTICLE, ITEM, DEFINITION, LIST

cdef enum ZoneNumber:
    BREADCRUMB, NOTICE, FOOTER, NAV, ASIDE, HEADER, MAIN, NO_ZONE

cdef enum MarkNumber:
    NO_MARK, DATE_MARK, AUTHOR_MARK

cdef tuple ZONES = (Zone.BREADCRUMB, Zone.NOTICE, Zone.FOOTER, Zone.NAV, Zone.ASIDE, Zone.HEADER, Zone.MAIN)
cdef tuple MARKS = ("", "date", "author")

# What the words of a class name say, as bits. The lowest are those of the zones, by their numbers.
cdef enum:
    COOKIE_WORD = 1 << 8
    NOTICE_WORD = 1 << 9
    STATE_WORD = 1 << 10
    CONTENT_WORD = 1 << 11
    CURRENT_WORD = 1 << 12
    SUBMENU_WORD = 1 << 13
    AUTHOR_WORD = 1 << 14
    DATE_WORD = 1 << 15
    NOT_WORD = 1 << 16
    QUALIFYING_WORDS = NOTICE_WORD | CONTENT_WORD  # These say nothing alone.
    LONGEST_KEY = 15  # Bytes of a known word or attribute's name. Longer ones are not looked up.
    TABLE_SIZE = 1024  # Several times the most words of one table.
    STEP_CHARACTERS = 24  # Of a name in a DOM path.

cdef enum Attribute:
    ID, ROLE, ARIA_LABEL, ARIA_CURRENT, ITEMTYPE, ITEMPROP, STYLE, HIDDEN  # Without these, tag and class say all.
    CLASS, HREF, REL, ALT, TITLE, DATETIME, CONTENT, ONCLICK, DATA_HREF, TYPEOF, TYPE, BOX, ATTRIBUTE_COUNT

ATTRIBUTE_NAMES = (
    "id role aria-label aria-current itemtype itemprop style hidden "
    f"class href rel alt title datetime content onclick data-href typeof type {vocabulary.BOX_ATTRIBUTE}"
).split()

cdef struct Attributes:
    Span of[<int> ATTRIBUTE_COUNT]
    bint telling  # It has one of ID to HIDDEN.

cdef struct Meaning:
    bint is_set  # If not, the element is plain, and the rest is empty.
    ZoneNumber zone
    bint by_name  # The zone comes from a class or an id, which say less than a tag or a role.
    bint current
    bint submenu
    MarkNumber mark
    int hidden  # A value of styles.Hiding.

cdef struct Tag:
    Kind kind
    unsigned char code  # For comparing structures. 0 for an unknown tag.
    int heading
    bint is_layout
    bint is_indexed
    Meaning meaning
    Span step  # In a DOM path, such as "/div".

cdef struct Table:  # From the hash of a word to a number, with linear probing. An empty place has the hash 0.
    uint64_t hashes[<int> TABLE_SIZE]
    int numbers[<int> TABLE_SIZE]

cdef Meaning NO_MEANING = Meaning(False, NO_ZONE, False, False, False, NO_MARK, 0)
cdef Tag UNKNOWN_TAG = Tag(INLINE, 0, 0, False, False, NO_MEANING, span(<const char*> b"/x", 2))
cdef vector[Tag] TAGS = vector[Tag](256, UNKNOWN_TAG)  # By lexbor's number.
cdef dict TAG_NAMES = {}
cdef list TAG_STEPS = []  # Keeps the steps' bytes alive.
cdef Table WORD_BITS, ATTRIBUTE_NUMBERS, ROLE_ZONES, PROPERTY_MARKS


cdef uintptr_t tag_number(str name) except 0:
    return LexborHTMLParser("").create_node(name).tag_id


cdef uintptr_t BUTTON = tag_number("button"), DL = tag_number("dl"), UL = tag_number("ul"), OL = tag_number("ol")
cdef uintptr_t BASE = tag_number("base")


cdef load_vocabulary():
    cdef Tag* tag
    TAGS.at(LexborHTMLParser("<p><!---->").css_first("p").first_child.tag_id).kind = SKIPPED
    for kind, names in enumerate(vocabulary.TAGS.values()):
        for name in names.split():
            number, step = tag_number(name), f"/{name}".encode()
            TAG_NAMES[number] = name
            TAG_STEPS.append(step)
            tag = &TAGS.at(number)
            tag.kind, tag.code, tag.step = kind, number, span(<const char*> step, len(step))
            tag.heading = int(name[1]) if name[1:].isdigit() else 0
            tag.is_layout = name in vocabulary.LAYOUT_TAGS.split()
            tag.is_indexed = name in vocabulary.INDEXED_TAGS.split()
            if name in vocabulary.TAG_ZONES:
                tag.meaning.is_set, tag.meaning.zone = True, <ZoneNumber> ZONES.index(vocabulary.TAG_ZONES[name])
            elif kind == TIME:
                tag.meaning.is_set, tag.meaning.mark = True, DATE_MARK
    for bit, words in [(1 << ZONES.index(zone), words) for zone, words in vocabulary.ZONE_WORDS.items()] + [
        (COOKIE_WORD, vocabulary.COOKIE_WORDS),
        (NOTICE_WORD, vocabulary.NOTICE_WORDS),
        (STATE_WORD, vocabulary.STATE_WORDS),
        (CONTENT_WORD, vocabulary.CONTENT_WORDS),
        (CURRENT_WORD, vocabulary.CURRENT_WORDS),
        (SUBMENU_WORD, vocabulary.SUBMENU_WORDS),
        (AUTHOR_WORD, vocabulary.AUTHOR_WORDS),
        (DATE_WORD, vocabulary.DATE_WORDS),
        (NOT_WORD, "not"),
    ]:
        for word in words.split():
            enter(&WORD_BITS, word, bit)
    for number, name in enumerate(ATTRIBUTE_NAMES):
        enter(&ATTRIBUTE_NUMBERS, name, number)
    for role, zone in vocabulary.ROLE_ZONES.items():
        enter(&ROLE_ZONES, role, ZONES.index(zone))
    for name, mark in vocabulary.PROPERTY_MARKS.items():
        enter(&PROPERTY_MARKS, name, MARKS.index(mark))


cdef inline size_t place_in(const Table* table, uint64_t hashed) noexcept:
    cdef size_t place = (hashed ^ hashed >> 32) % TABLE_SIZE
    while table.hashes[place] and table.hashes[place] != hashed:
        place = (place + 1) % TABLE_SIZE
    return place


cdef enter(Table* table, str word, int bits):
    """Add these bits to the word's number."""
    cdef bytes encoded = word.encode()
    if len(encoded) > LONGEST_KEY:
        raise ValueError(f"{word!r} is longer than {LONGEST_KEY} bytes")
    cdef uint64_t hashed = hash_of(span(<const char*> encoded, len(encoded)))
    cdef size_t place = place_in(table, hashed)
    table.hashes[place] = hashed
    table.numbers[place] |= bits


load_vocabulary()


cdef inline int look_up(const Table* table, Span key, int default) noexcept:
    """The tables hold hashes alone. A page that forges one gains no more than by writing the word."""
    if not 0 < key.size <= LONGEST_KEY:
        return default
    cdef size_t place = place_in(table, hash_of(key))
    return table.numbers[place] if table.hashes[place] else default


cdef inline const Tag* tag_for(uintptr_t number) noexcept:
    return &TAGS[number] if number < TAGS.size() else &UNKNOWN_TAG


cdef int read_attributes(Node node, Attributes* attributes) except -1:
    cdef Node attribute = first_attribute(node) if type_of(node) == ELEMENT_NODE else NULL
    memset(attributes, 0, sizeof(Attributes))
    while attribute:
        number = look_up(&ATTRIBUTE_NUMBERS, read_text(attribute_name, attribute), -1)
        if number >= 0:
            attributes.of[number] = read_text(attribute_value, attribute)
            attributes.telling |= number <= HIDDEN
        attribute = next_attribute(attribute)
    return 0


cdef int word_bits(Span name) except -1:
    """Of all the words of a name, which are split as in "main-menu", "mainMenu" and "TOPMenu"."""
    cdef unsigned char word[<int> LONGEST_KEY]
    cdef size_t start = 0, end, at
    cdef int bits = 0
    while start < name.size:
        end = start
        while end < name.size and is_upper(name.data[end]):
            end += 1
        if end - start <= 1:
            while end < name.size and is_lower(name.data[end]):
                end += 1
        elif end < name.size and is_lower(name.data[end]):
            end -= 1  # That capital starts the next word.
        if 1 < end - start <= LONGEST_KEY:
            for at in range(start, end):
                word[at - start] = lowered(name.data[at])
            bits |= look_up(&WORD_BITS, span(word, end - start), 0)
        start = max(end, start + 1)
    return bits


cdef Meaning meaning_of_words(int bits) noexcept:
    cdef Meaning meaning = NO_MEANING
    meaning.current = bits & CURRENT_WORD != 0 and bits & NOT_WORD == 0
    if bits & STATE_WORD:
        meaning.is_set = meaning.current
    elif bits & ~QUALIFYING_WORDS:
        meaning.is_set, meaning.zone, meaning.submenu = True, zone_of_words(bits), bits & SUBMENU_WORD != 0
        meaning.mark = DATE_MARK if bits & DATE_WORD else AUTHOR_MARK if bits & AUTHOR_WORD else NO_MARK
    return meaning


cdef inline bint is_strong(ZoneNumber zone) noexcept:
    """Whether a class that names this zone outweighs the tag."""
    return zone == BREADCRUMB or zone == NOTICE


cdef ZoneNumber zone_of_words(int bits) noexcept:
    cdef int zone
    if bits & COOKIE_WORD and bits & NOTICE_WORD:
        return NOTICE
    for zone in range(<int> MAIN):
        if bits & (1 << zone):
            return <ZoneNumber> zone if is_strong(<ZoneNumber> zone) or not bits & CONTENT_WORD else NO_ZONE
    return NO_ZONE


cdef inline bint name_decides(ZoneNumber named, ZoneNumber by_tag, Kind kind) noexcept:
    return named != NO_ZONE and (is_strong(named) or (by_tag == NO_ZONE and kind >= BLOCK))


cdef Meaning describe(const Tag* tag, const Attributes* attributes, Span* step_name) except *:
    """The element's meaning. `step_name` gets the class or id that names it in a DOM path, if any does."""
    cdef Meaning meaning = with_classes(tag, first_characters(attributes.of[<int> CLASS], MAX_CLASSES), step_name)
    if attributes.telling:
        refine(&meaning, tag, attributes, step_name)
    return meaning


cdef Meaning with_classes(const Tag* tag, Span classes, Span* step_name) except *:
    """The first name that is no state gives the step, and the first to name a zone or a mark gives that."""
    cdef Meaning named = NO_MEANING, more
    cdef size_t at = 0
    cdef Span name
    while at < classes.size:
        name = next_word(classes, &at)
        bits = word_bits(name)
        if not step_name.size and not bits & STATE_WORD:
            step_name[0] = name
        more = meaning_of_words(bits)
        named.is_set |= more.is_set
        named.current |= more.current
        named.submenu |= more.submenu
        named.zone = more.zone if named.zone == NO_ZONE else named.zone
        named.mark = more.mark if named.mark == NO_MARK else named.mark
    if not named.is_set:
        return tag.meaning
    named.by_name = name_decides(named.zone, tag.meaning.zone, tag.kind)
    named.zone = named.zone if named.by_name else tag.meaning.zone
    named.mark = named.mark if tag.meaning.mark == NO_MARK else tag.meaning.mark
    return named


cdef int refine(Meaning* meaning, const Tag* tag, const Attributes* attributes, Span* step_name) except -1:
    """Add what the attributes other than class say."""
    cdef Span* of = <Span*> &attributes.of[0]
    cdef ZoneNumber zone = <ZoneNumber> look_up(&ROLE_ZONES, of[<int> ROLE], NO_ZONE)
    cdef Span name, label = of[<int> ITEMTYPE]
    if zone != NO_ZONE and not (meaning.by_name and is_strong(meaning.zone)):
        meaning.zone, meaning.by_name = zone, False
    if tag.kind >= BLOCK and of[<int> ID].size:
        name = first_characters(of[<int> ID], MAX_NAME)
        bits = word_bits(name)
        if tag.is_layout and not step_name.size and not bits & STATE_WORD:
            step_name[0] = name
        zone = meaning_of_words(bits).zone
        if not meaning.by_name and name_decides(zone, meaning.zone, tag.kind):
            meaning.zone, meaning.by_name = zone, True
    if not label.size and tag.kind >= BLOCK:
        label = of[<int> ARIA_LABEL]
    if contains_in_any_case(label, "breadcrumb"):
        meaning.zone, meaning.by_name = BREADCRUMB, True
    meaning.mark = <MarkNumber> look_up(&PROPERTY_MARKS, of[<int> ITEMPROP], meaning.mark)
    if of[<int> ARIA_CURRENT].data:
        meaning.current = not equals(of[<int> ARIA_CURRENT], "false")
    if of[<int> STYLE].size:
        meaning.hidden = hiding_of_text(decoded(first_characters(of[<int> STYLE], MAX_STYLE)))
    if not meaning.hidden:
        meaning.hidden = of[<int> HIDDEN].data != NULL
    meaning.is_set = (
        meaning.zone != NO_ZONE or meaning.current or meaning.submenu or meaning.hidden > 0 or meaning.mark != NO_MARK
    )
    return 0


cdef int append_step(string& path, const Tag* tag, Span name) except -1:
    """Such as "/div.post-". Digits differ between pages of one template, and are left out."""
    cdef size_t at, characters = 0
    cdef unsigned char byte
    path.append(<const char*> tag.step.data, tag.step.size)
    if name.size:
        path.push_back(c".")
    for at in range(name.size):
        byte = name.data[at]
        if not (is_digit(byte) or byte == c"/" or byte == c"."):
            characters += byte & 0xC0 != 0x80
            if characters > STEP_CHARACTERS:
                break
            path.push_back(byte)
    return 0
