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
                sets[value * words + index // 64] |= <Word>(value & byte_mask == byte_bits) << index % 64
    return 0


cdef inline void sift(const Sieve* sieve, const Word* string, Word* matches) noexcept nogil:
    cdef int table, word, place, words = sieve.set_words
    cdef const Word* agreeing
    cdef Word only
    if words == 1:
        only = sieve.everything[0]
        for table in range(sieve.byte_count):
            place = sieve.bytes[table]
            only &= sieve.tables[table * 256 + (string[place >> 6] >> (place & 63) & 255)]
        matches[0] = only
        return
    for word in range(words):
        matches[word] = sieve.everything[word]
    for table in range(sieve.byte_count):
        place = sieve.bytes[table]
        agreeing = sieve.tables + (table * 256 + (string[place >> 6] >> (place & 63) & 255)) * words
        for word in range(words):
            matches[word] &= agreeing[word]
