# The open list of A*, in order of (f, h, number).
#
# Nodes with equal f and h are chained through `next_open`, and the heap holds only the head of
# each chain. A small table remembers where recent chains end. If it has forgotten one, a second
# chain with the same key begins, and since all of its nodes are newer, the order still holds.

cdef enum:
    TAIL_COUNT = 128

cdef struct Frontier:
    Heap chains  # Each entry is (f, h, head).
    int32_t tails[TAIL_COUNT]  # A node's number plus one, or 0.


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
        push_entry(&frontier.chains, Entry(node.g + node.h, node.h, number))
    tail[0] = number + 1
    return 0


cdef inline void drop_first(Frontier* frontier, Nodes* nodes, const Node* first) noexcept nogil:
    """Remove the node at the head of the best chain, which is `first`."""
    cdef int32_t* tail
    if first.next_open != NO_NODE:
        frontier.chains.entries[0].node = first.next_open
        prefetch(node_at(nodes, first.next_open))
        return
    tail = tail_for(frontier, first)
    if tail[0] == pop_entry(&frontier.chains) + 1:
        tail[0] = 0
