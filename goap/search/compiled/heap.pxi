# A growing binary heap of nodes, in order of (first, second, node).

cdef struct Entry:
    int64_t first
    int64_t second
    int32_t node

cdef struct Heap:
    Entry* entries
    int32_t size
    int32_t capacity


cdef inline bint precedes(const Entry* one, const Entry* other) noexcept nogil:
    if one.first != other.first:
        return one.first < other.first
    return one.second < other.second if one.second != other.second else one.node < other.node


cdef inline int reserve_entries(Heap* heap, int32_t count) except -1 nogil:
    cdef void* grown
    if count > heap.capacity:
        grown = PyMem_RawRealloc(heap.entries, <size_t>max(32, 2 * count) * sizeof(Entry))
        if grown == NULL:
            out_of_memory()
        heap.entries, heap.capacity = <Entry*>grown, max(32, 2 * count)
    return 0


cdef int push_entry(Heap* heap, Entry entry) except -1 nogil:
    cdef int32_t place = heap.size
    reserve_entries(heap, place + 1)
    heap.size += 1
    while place > 0 and precedes(&entry, &heap.entries[(place - 1) >> 1]):
        heap.entries[place] = heap.entries[(place - 1) >> 1]
        place = (place - 1) >> 1
    heap.entries[place] = entry
    return 0


cdef inline int32_t pop_entry(Heap* heap) noexcept nogil:
    """Remove the first entry, and return its node."""
    cdef Entry* entries = heap.entries
    cdef int32_t node = entries[0].node, place = 0, child = 1
    heap.size -= 1
    while child < heap.size:
        child += child + 1 < heap.size and precedes(&entries[child + 1], &entries[child])
        if precedes(&entries[heap.size], &entries[child]):
            break
        entries[place] = entries[child]
        place, child = child, 2 * child + 1
    entries[place] = entries[heap.size]
    return node
