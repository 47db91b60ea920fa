# The nodes, and an index from each state to the first node that reached it.

cdef struct Node:
    # Followed by the words of its state and, under a depth cap, by a Capped.
    int64_t g
    int64_t h
    int32_t parent
    int32_t operator
    int32_t later  # The next node with the same state; with no cap, that is what replaced it.
    int32_t next_open

cdef struct Capped:
    int32_t depth
    int32_t replaced_by

cdef struct Nodes:
    Chunks items
    int32_t words
    bint capped
    # Open addressing. A slot is 0, or holds a node's number plus one in the bits of `mask` and
    # some of its hash in the rest, which spares most visits to the wrong node.
    uint32_t* slots
    uint32_t mask


cdef inline Node* node_at(const Nodes* nodes, int32_t number) noexcept nogil:
    return <Node*>item_at(&nodes.items, number)


cdef inline Word* state_of(const Node* node) noexcept nogil:
    return <Word*>(node + 1)


cdef inline Capped* cap_of(const Nodes* nodes, const Node* node) noexcept nogil:
    return <Capped*>(state_of(node) + nodes.words)


cdef inline int32_t replacement(const Nodes* nodes, const Node* node) noexcept nogil:
    return cap_of(nodes, node).replaced_by if nodes.capped else node.later


cdef inline Word hash_of(const Word* state, int words) noexcept nogil:
    cdef Word mixed = 0
    cdef int word
    for word in range(words):
        mixed = (mixed ^ state[word]) * 0x9E3779B97F4A7C15ULL
        mixed ^= mixed >> 29
    mixed *= 0xBF58476D1CE4E5B9ULL
    return mixed ^ mixed >> 32


cdef inline uint32_t tag_of(const Nodes* nodes, Word hashed) noexcept nogil:
    return <uint32_t>(hashed >> 32) & ~nodes.mask


cdef inline uint32_t* slot_for(const Nodes* nodes, const Word* state, Word hashed) noexcept nogil:
    """The slot that holds `state`, or the empty one where it belongs."""
    cdef uint32_t mask = nodes.mask, tag = tag_of(nodes, hashed), place = <uint32_t>hashed & mask
    cdef const Word* held
    cdef Word difference
    cdef int word
    while nodes.slots[place] != 0:
        if nodes.slots[place] & ~mask == tag:
            held = state_of(node_at(nodes, (nodes.slots[place] & mask) - 1))
            difference = 0
            for word in range(nodes.words):
                difference |= held[word] ^ state[word]
            if difference == 0:
                break
        place = (place + 1) & mask
    return &nodes.slots[place]


cdef inline int32_t first_in(const Nodes* nodes, const uint32_t* slot) noexcept nogil:
    return <int32_t>(slot[0] & nodes.mask) - 1


cdef inline int make_room(Nodes* nodes, size_t more) except -1 nogil:
    """Grow the index, if need be, so that `more` nodes can be added without it moving."""
    cdef size_t needed = (nodes.items.size + more) * 4 // 3 + 1
    if needed > nodes.mask:
        reindex(nodes, needed)
    return 0


cdef int reindex(Nodes* nodes, size_t needed) except -1 nogil:
    cdef size_t size = 64
    cdef int32_t number
    cdef Word hashed
    cdef uint32_t* slot
    cdef const Word* state
    while size <= needed:
        size *= 4 if size < 65536 else 2
    if size > <size_t>INT32_MAX + 1:
        out_of_memory()
    slot = <uint32_t*>allocate_zeroed(size * sizeof(uint32_t))
    PyMem_RawFree(nodes.slots)
    nodes.slots, nodes.mask = slot, size - 1
    for number in range(nodes.items.size):
        if number + 16 < nodes.items.size:
            hashed = hash_of(state_of(node_at(nodes, number + 16)), nodes.words)
            prefetch(&nodes.slots[hashed & nodes.mask])
        state = state_of(node_at(nodes, number))
        hashed = hash_of(state, nodes.words)
        slot = slot_for(nodes, state, hashed)
        if slot[0] == 0:
            slot[0] = tag_of(nodes, hashed) | (number + 1)
    return 0


cdef inline Node* add_node(
    Nodes* nodes, const Word* state, int32_t parent, int32_t operator, int64_t g, int64_t h,
    int32_t depth,
) except NULL nogil:
    cdef Node* node = <Node*>append_item(&nodes.items)
    cdef int word
    node[0] = Node(g, h, parent, operator, NO_NODE, NO_NODE)
    for word in range(nodes.words):
        state_of(node)[word] = state[word]
    if nodes.capped:
        cap_of(nodes, node)[0] = Capped(depth, NO_NODE)
    return node


cdef inline bint displace(Nodes* nodes, Node* first, int64_t g, int32_t depth) noexcept nogil:
    """Link the next node after the nodes of its state, unless one is no worse in cost and depth."""
    cdef Node* other = first
    cdef Capped* capped
    while True:
        if other.g <= g and not (nodes.capped and cap_of(nodes, other).depth > depth):
            return False
        if other.later == NO_NODE:
            break
        other = node_at(nodes, other.later)
    while nodes.capped:
        capped = cap_of(nodes, first)
        if g <= first.g and depth <= capped.depth and capped.replaced_by == NO_NODE:
            capped.replaced_by = nodes.items.size
        if first == other:
            break
        first = node_at(nodes, first.later)
    other.later = nodes.items.size
    return True
