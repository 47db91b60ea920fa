# The open list, in order of (f, h, number).
#
# Nodes with equal f and h are chained through `next_open`, and the heap holds only the head of
# each chain. A small table remembers where recent chains end. If it has forgotten one, a second
# chain with the same key begins, and since all of its nodes are newer, the order still holds.

cdef enum:
    TAIL_COUNT = 128

cdef struct Chain:
    int64_t f
    int64_t h
    int32_t head

cdef struct Frontier:
    Chain* heap
    int32_t size
    int32_t capacity
    int32_t tails[TAIL_COUNT]  # A node's number plus one, or 0.


cdef inline bint precedes(const Chain* first, const Chain* second) noexcept nogil:
    if first.f != second.f:
        return first.f < second.f
    return first.h < second.h if first.h != second.h else first.head < second.head


cdef inline int32_t* tail_for(Frontier* frontier, const Node* node) noexcept nogil:
    cdef Word mixed = <Word>node.g * 0x9E3779B97F4A7C15ULL + <Word>node.h * 0xBF58476D1CE4E5B9ULL
    return &frontier.tails[(mixed >> 40) % TAIL_COUNT]


cdef inline int push_open(
    Frontier* frontier, Nodes* nodes, int32_t number, const Node* node
) except -1 nogil:
    cdef int32_t* tail = tail_for(frontier, node)
    cdef Node* last = node_at(nodes, tail[0] - 1) if tail[0] else NULL
    if last != NULL and last.g == node.g and last.h == node.h:
        last.next_open = number
    else:
        push_chain(frontier, Chain(node.g + node.h, node.h, number))
    tail[0] = number + 1
    return 0


cdef int push_chain(Frontier* frontier, Chain chain) except -1 nogil:
    cdef int32_t place = frontier.size
    cdef void* grown
    if place == frontier.capacity:
        grown = PyMem_RawRealloc(frontier.heap, <size_t>max(32, 2 * place) * sizeof(Chain))
        if grown == NULL:
            out_of_memory()
        frontier.heap, frontier.capacity = <Chain*>grown, max(32, 2 * place)
    frontier.size += 1
    while place > 0 and precedes(&chain, &frontier.heap[(place - 1) >> 1]):
        frontier.heap[place] = frontier.heap[(place - 1) >> 1]
        place = (place - 1) >> 1
    frontier.heap[place] = chain
    return 0


cdef inline void drop_first(Frontier* frontier, Nodes* nodes, const Node* first) noexcept nogil:
    """Remove the node at the head of the best chain, which is `first`."""
    cdef Chain* heap = frontier.heap
    cdef int32_t place = 0, child = 1
    cdef int32_t* tail
    if first.next_open != NO_NODE:
        heap[0].head = first.next_open
        prefetch(node_at(nodes, first.next_open))
        return
    tail = tail_for(frontier, first)
    if tail[0] == heap[0].head + 1:
        tail[0] = 0
    frontier.size -= 1
    while child < frontier.size:
        child += child + 1 < frontier.size and precedes(&heap[child + 1], &heap[child])
        if precedes(&heap[frontier.size], &heap[child]):
            break
        heap[place] = heap[child]
        place, child = child, 2 * child + 1
    heap[place] = heap[frontier.size]
