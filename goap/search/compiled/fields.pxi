# The fields of a packed state, which here is an array of words.

cdef enum Kind:
    WHOLE  # Bools, ints and the positions of words.
    REAL

cdef struct Field:
    int32_t word
    int32_t shift
    Word mask
    Word base  # Two's complement: sums with it wrap to the right answer.
    Word lowest
    Word top
    Kind kind
    bint clamps_below
    bint clamps_above

cdef struct Range:
    int32_t word
    int32_t shift
    Word mask
    Word first
    Word width

cdef object WORD_MASK = 2**64 - 1


cdef inline Word code_of(const Field* field, const Word* state) noexcept nogil:
    return state[field.word] >> field.shift & field.mask


cdef inline bint in_range(const Range* test, const Word* state) noexcept nogil:
    return ((state[test.word] >> test.shift) - test.first) & test.mask <= test.width


cdef Field field_of(variable, layout) except *:
    cdef Field field
    field.word, field.shift = divmod(layout.shifts[variable], 64)
    field.mask, field.lowest, field.top = variable.mask, variable.lowest, variable.top
    field.base = variable.base & WORD_MASK
    field.kind = kind_of(variable.fact.type)
    field.clamps_below = variable.fact.min is not None
    field.clamps_above = variable.fact.max is not None
    return field


cdef Field optional_field(task, ref) except *:
    """The field of a fact. If there is none, one whose code is always 0."""
    cdef Field field
    memset(&field, 0, sizeof(Field))
    variable = None if ref is None else task.analysis.variable(ref)
    return field_of(variable, task.layout) if variable in task.layout.shifts else field


cdef Range range_of(source) except *:
    cdef Range test
    test.word, test.shift = divmod(source.shift, 64)
    test.mask, test.first, test.width = source.mask, source.first, source.width
    return test


cdef Kind kind_of(type_) except *:
    return REAL if type_.kind is values.Kind.FLOAT else WHOLE


cdef int split_words(packed, Word* words, int count) except -1:
    cdef bytes data = packed.to_bytes(8 * count + 1, "little", signed=True)
    cdef const uint8_t* octets = data
    cdef int at
    memset(words, 0, count * sizeof(Word))
    for at in range(8 * count):
        words[at // 8] |= <Word>octets[at] << 8 * (at % 8)
    return 0


cdef object join_words(const Word* words, int count):
    cdef int word
    packed = 0
    for word in reversed(range(count)):
        packed = packed << 64 | words[word]
    return packed
