# Memory, and the few instructions that C has no portable words for.

cdef extern from *:
    """
    #ifdef _MSC_VER
    #include <intrin.h>
    static __inline int lowest_bit(uint64_t x) {
        unsigned long at; _BitScanForward64(&at, x); return (int)at;
    }
    static __inline int highest_bit(uint32_t x) {
        unsigned long at; _BitScanReverse(&at, x); return (int)at;
    }
    #define prefetch(address) ((void)(address))
    #else
    #define lowest_bit(x) __builtin_ctzll(x)
    #define highest_bit(x) (31 ^ __builtin_clz(x))
    #define prefetch(address) __builtin_prefetch(address)
    #endif
    """
    int lowest_bit(uint64_t) noexcept nogil
    int highest_bit(uint32_t) noexcept nogil
    void prefetch(const void*) noexcept nogil


cdef inline double nearest(double number) noexcept nogil:
    """`rint`, without the call: a sum with 1.5 * 2**52 has no bits left for a fraction."""
    cdef double magic = 6755399441055744.0
    return (number + magic) - magic if fabs(number) < 2e15 else rint(number)


cdef int out_of_memory() except -1 nogil:
    with gil:
        raise MemoryError("the search ran out of memory")


cdef inline void* allocate(size_t size) except NULL nogil:
    cdef void* block = PyMem_RawMalloc(size)
    if block == NULL:
        out_of_memory()
    return block


cdef inline void* allocate_zeroed(size_t size) except NULL nogil:
    cdef void* block = PyMem_RawCalloc(size, 1)
    if block == NULL:
        out_of_memory()
    return block


@cython.final
cdef class Arena:
    """Zeroed blocks that live as long as the arena does."""

    cdef void** newest  # Each block starts with a pointer to the one before.

    cdef void* take(self, size_t count, size_t size) except NULL:
        cdef void** block = <void**>allocate_zeroed(16 + count * size)
        block[0] = self.newest
        self.newest = block
        return <char*>block + 16

    def __dealloc__(self):
        cdef void** block
        while self.newest != NULL:
            block = self.newest
            self.newest = <void**>block[0]
            PyMem_RawFree(block)


# A growing array whose items never move, so that one thread can read while another appends.
# Chunk k holds FIRST_CHUNK << k items.

cdef enum:
    FIRST_CHUNK_BITS = 5
    FIRST_CHUNK = 32

cdef struct Chunks:
    size_t stride
    int32_t size
    char* chunks[28]


cdef inline void* item_at(const Chunks* items, int32_t index) noexcept nogil:
    cdef uint32_t place = <uint32_t>index + FIRST_CHUNK
    cdef int bit = highest_bit(place)
    return items.chunks[bit - FIRST_CHUNK_BITS] + (place ^ (1U << bit)) * items.stride


cdef inline void* append_item(Chunks* items) except NULL nogil:
    cdef uint32_t place = <uint32_t>items.size + FIRST_CHUNK
    if place & (place - 1) == 0:
        if place > INT32_MAX // 2:
            out_of_memory()
        items.chunks[highest_bit(place) - FIRST_CHUNK_BITS] = <char*>allocate(place * items.stride)
    items.size += 1
    return item_at(items, items.size - 1)


cdef void free_chunks(Chunks* items) noexcept nogil:
    cdef int chunk = 0
    while items.chunks[chunk] != NULL:
        PyMem_RawFree(items.chunks[chunk])
        chunk += 1
