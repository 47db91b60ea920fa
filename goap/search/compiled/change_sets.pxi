# Numbered sets of changes to an attribute: the twin of PythonChangeSets.
#
# A set is a binary trie over the bits of a row. Equal subtrees are stored once, so equal sets have
# the same number, and a new set shares all but one path with the one that it was made from.

cdef struct Branch:
    # The numbers of two subtrees, or a value and LEAF. The empty tree is number 0.
    int64_t low
    int64_t high

cdef enum:
    LEAF = -1

cdef struct BranchIndex:
    # Open addressing; followed by its slots. An outgrown one is kept, as a reader may still use it.
    BranchIndex* older
    size_t mask

cdef struct ChangeSets:
    Chunks branches  # Branch n is item n - 1.
    BranchIndex* index
    int32_t depth


cdef inline const Branch* branch_at(const ChangeSets* sets, int64_t number) noexcept nogil:
    return <Branch*>item_at(&sets.branches, number - 1)


cdef inline bint changed_value(
    const ChangeSets* sets, int64_t number, int32_t row, Number* out
) noexcept nogil:
    """Whether the set has a value for the row. If so, it is left in `out`."""
    cdef int bit = sets.depth
    while number and bit:
        bit -= 1
        number = branch_at(sets, number).high if row >> bit & 1 else branch_at(sets, number).low
    if number:
        out.whole = branch_at(sets, number).low
    return number != 0


cdef int64_t with_value(
    ChangeSets* sets, int64_t number, int bits, int32_t row, const Number* value
) except -1 nogil:
    """Return the set in which the row has `value`, or with NULL is unchanged."""
    if bits == 0:
        return 0 if value == NULL else intern_branch(sets, Branch(value.whole, LEAF))
    cdef Branch branch = branch_at(sets, number)[0] if number else Branch(0, 0)
    if row >> (bits - 1) & 1:
        branch.high = with_value(sets, branch.high, bits - 1, row, value)
    else:
        branch.low = with_value(sets, branch.low, bits - 1, row, value)
    return intern_branch(sets, branch) if branch.low or branch.high else 0


cdef inline int32_t* branch_slot(
    const ChangeSets* sets, const BranchIndex* index, Branch branch
) noexcept nogil:
    """The slot that holds the number of `branch`, or the empty one where it belongs."""
    cdef Word mixed = (<Word>branch.low * 0x9E3779B97F4A7C15ULL) ^ <Word>branch.high
    mixed = (mixed ^ mixed >> 32) * 0xBF58476D1CE4E5B9ULL
    cdef size_t place = mixed >> 32 & index.mask
    cdef int32_t* slots = <int32_t*>(index + 1)
    while slots[place] and memcmp(branch_at(sets, slots[place]), &branch, sizeof(Branch)):
        place = (place + 1) & index.mask
    return &slots[place]


cdef int64_t intern_branch(ChangeSets* sets, Branch branch) except -1 nogil:
    if sets.index == NULL or <size_t>sets.branches.size * 2 > sets.index.mask:
        grow_index(sets)
    cdef int32_t* slot = branch_slot(sets, sets.index, branch)
    if slot[0] == 0:
        (<Branch*>append_item(&sets.branches))[0] = branch
        slot[0] = sets.branches.size
    return slot[0]


cdef int grow_index(ChangeSets* sets) except -1 nogil:
    cdef size_t size = 512 if sets.index == NULL else 4 * (sets.index.mask + 1)
    cdef BranchIndex* index = <BranchIndex*>allocate_zeroed(sizeof(BranchIndex) + 4 * size)
    cdef int32_t number
    index.older, index.mask = sets.index, size - 1
    for number in range(1, sets.branches.size + 1):
        branch_slot(sets, index, branch_at(sets, number)[0])[0] = number
    sets.index = index
    return 0


cdef int64_t find_set(const ChangeSets* sets, dict changes, int bits, bint is_float) except -2:
    """Return the number of a set, or -1 if it is not stored. Nothing is added."""
    cdef Branch branch = Branch(0, LEAF)
    cdef Number value
    if not changes:
        return 0
    if bits == 0:
        (raw,) = changes.values()
        value = raw_number(raw, is_float)
        branch.low = value.whole
    else:
        halves = {}, {}
        for row, raw in changes.items():
            halves[row >> (bits - 1) & 1][row] = raw
        branch.low = find_set(sets, halves[0], bits - 1, is_float)
        branch.high = find_set(sets, halves[1], bits - 1, is_float)
        if branch.low < 0 or branch.high < 0:
            return -1
    return -1 if sets.index == NULL else branch_slot(sets, sets.index, branch)[0] or -1


cdef inline Number raw_number(raw, bint is_float) except *:
    cdef Number number
    if is_float:
        number.real = raw
    else:
        number.whole = raw
    return number


cdef void free_change_sets(ChangeSets* sets) noexcept nogil:
    cdef BranchIndex* index
    free_chunks(&sets.branches)
    while sets.index != NULL:
        index, sets.index = sets.index, sets.index.older
        PyMem_RawFree(index)
