# Finds at once which of many patterns a bit string matches.
#
# For each byte of the string that some pattern cares about, a table gives, for each of its 256
# values, the set of patterns that agree with it. The answer is the intersection of those sets.

cdef enum:
    SIEVE_BUDGET = 4 << 20  # Bytes of tables. Past it, the later bytes go unchecked.

cdef struct Sieve:
    int32_t set_words  # In a set of patterns.
    int32_t byte_count
    int32_t* bytes
    Word* everything
    Word* tables
    bint complete  # False if some bytes go unchecked, so that the answer is only a superset.


cdef int build_sieve(Sieve* sieve, Arena arena, list patterns) except -1:
    """Each pattern is (mask, bits), and matches a string for which `string & mask == bits`."""
    cdef int index, value, table, words = (len(patterns) + 63) // 64
    cdef uint8_t byte_mask, byte_bits
    cdef Word* sets
    cared = 0
    for mask, _ in patterns:
        cared |= mask
    places = [place for place in range(0, cared.bit_length(), 8) if cared >> place & 255]
    sieve.set_words = words
    sieve.byte_count = min(len(places), SIEVE_BUDGET // (256 * <int>sizeof(Word) * max(words, 1)))
    sieve.complete = sieve.byte_count == len(places)
    sieve.bytes = <int32_t*>arena.take(sieve.byte_count, sizeof(int32_t))
    sieve.everything = <Word*>arena.take(words, sizeof(Word))
    sieve.tables = <Word*>arena.take(sieve.byte_count * 256 * words, sizeof(Word))
    for index in range(len(patterns)):
        sieve.everything[index // 64] |= <Word>1 << index % 64
    for table in range(sieve.byte_count):
        place = sieve.bytes[table] = places[table]
        sets = sieve.tables + table * 256 * words
        for index, (mask, bits) in enumerate(patterns):
            byte_mask, byte_bits = mask >> place & 255, bits >> place & 255
            for value in range(256):
                if value & byte_mask == byte_bits:
                    sets[value * words + index // 64] |= <Word>1 << index % 64
    return 0


cdef int mask_sieve(Sieve* sieve, Arena arena, patterns) except -1:
    """Make a copy of a sieve never match these patterns."""
    cdef Word* everything = <Word*>arena.take(sieve.set_words, sizeof(Word))
    cdef int index
    memcpy(everything, sieve.everything, sieve.set_words * sizeof(Word))
    for index in patterns:
        everything[index // 64] &= ~(<Word>1 << index % 64)
    sieve.everything = everything
    return 0


cdef inline void sift(const Sieve* sieve, const Word* string, Word* matches) noexcept nogil:
    cdef int first = 0
    while first + 8 <= sieve.set_words:
        first += sift_words(sieve, string, matches, first, 8)
    if sieve.set_words & 4:
        first += sift_words(sieve, string, matches, first, 4)
    if sieve.set_words & 2:
        first += sift_words(sieve, string, matches, first, 2)
    if sieve.set_words & 1:
        sift_words(sieve, string, matches, first, 1)


cdef inline int sift_words(
    const Sieve* sieve, const Word* string, Word* matches, int first, int count
) noexcept nogil:
    """`count` words of the answer. It is a constant, so the C compiler keeps them in registers."""
    cdef Word left[8]
    cdef int table, word, place
    cdef size_t row
    for word in range(count):
        left[word] = sieve.everything[first + word]
    for table in range(sieve.byte_count):
        place = sieve.bytes[table]
        row = table * 256 + (string[place >> 6] >> (place & 63) & 255)
        for word in range(count):
            left[word] &= sieve.tables[row * sieve.set_words + first + word]
    for word in range(count):
        matches[first + word] = left[word]
    return count
