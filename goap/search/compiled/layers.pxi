# h_max on sets of bits, for a task with few atoms and no counters. It gives the same values.
#
# The atoms reached so far are one bit string, so a sieve finds every rule that can fire. What
# those rules add is due at some later cost, and each round takes the sets that are due first.

cdef enum:
    MOST_LAYERED_WORDS = 8

cdef struct Layers:
    int32_t words  # In a set of atoms.
    Sieve sieve  # Here rules are numbered in order of cost.
    int32_t* numbers  # By rule of the relaxation, its number here.
    int64_t* costs
    Word* adds


cdef Layers* build_layers(Arena arena, source) except? NULL:
    """NULL if the relaxation is not of the kind that this serves."""
    if source.counters or source.atom_count > 64 * MOST_LAYERED_WORDS:
        return NULL
    cdef Layers* layers = <Layers*>arena.take(1, sizeof(Layers))
    cdef int index, words = (source.atom_count + 63) // 64
    order = sorted(range(len(source.rules)), key=[rule.cost for rule in source.rules].__getitem__)
    rules = [source.rules[number] for number in order]
    layers.numbers = ints_of(arena, sorted(range(len(order)), key=order.__getitem__))
    build_sieve(&layers.sieve, arena, [(bits_of(rule.needs),) * 2 for rule in rules])
    layers.words = words
    layers.costs = <int64_t*>arena.take(len(rules), sizeof(int64_t))
    layers.adds = <Word*>arena.take(len(rules) * words, sizeof(Word))
    for index, rule in enumerate(rules):
        layers.costs[index] = rule.cost
        split_words(bits_of(rule.adds), layers.adds + index * words, words)
    return layers if layers.sieve.complete else NULL


cdef object bits_of(atoms):
    bits = 0
    for atom in atoms:
        bits |= 1 << atom
    return bits


cdef size_t layered_scratch(const Relaxation* task) noexcept nogil:
    """The words that `layered_hmax` needs: two sets of rules, and a dated set for each rule."""
    if task.layers == NULL:
        return 0
    return 2 * task.layers.sieve.set_words + (task.rule_count + 1) * (task.layers.words + 1)


cdef int64_t layered_hmax(
    const Relaxation* task, Word* scratch, const Word* state, void* search
) except -1 nogil:
    cdef Word reached[MOST_LAYERED_WORDS]
    cdef int32_t index, atom
    memset(reached, 0, sizeof(reached))
    reached[0] = 1
    for index in range(task.range_count):
        atom = task.range_atoms[index]
        reached[atom >> 6] |= <Word>in_range(&task.ranges[index], state) << (atom & 63)
    for index in range(task.term_count):
        atom = task.term_atoms[index]
        reached[atom >> 6] |= <Word>holds(&task.terms[index], state, search) << (atom & 63)
    # With the width a constant, the C compiler keeps a whole set in registers.
    if task.layers.words == 1:
        return spread(task, scratch, reached, 1)
    if task.layers.words == 2:
        return spread(task, scratch, reached, 2)
    return spread(task, scratch, reached, task.layers.words)


cdef inline int64_t spread(
    const Relaxation* task, Word* scratch, Word* reached, int words
) noexcept nogil:
    cdef const Layers* layers = task.layers
    cdef int block, word, rule, blocks = layers.sieve.set_words
    cdef Word* fired = scratch
    cdef Word* able = fired + blocks
    cdef Word* due = able + blocks  # Entries: a cost, then a set of atoms.
    cdef Word* end = due
    cdef Word added[MOST_LAYERED_WORDS]
    cdef Word fresh
    cdef int64_t now = 0, cost = 0
    memset(fired, 0, blocks * sizeof(Word))
    for word in range(words):
        added[word] = 0
    while not reached[task.goal >> 6] >> (task.goal & 63) & 1:
        sift(&layers.sieve, reached, able)
        for block in range(blocks):
            fresh, fired[block] = able[block] & ~fired[block], able[block]
            while fresh:
                rule = block * 64 + lowest_bit(fresh)
                fresh &= fresh - 1
                if layers.costs[rule] != cost:
                    end = schedule(end, now + cost, added, reached, words)
                    cost = layers.costs[rule]
                for word in range(words):
                    added[word] |= layers.adds[rule * words + word]
        end = schedule(end, now + cost, added, reached, words)
        end = take_due(due, end, &now, reached, words)
        if now == DEAD_END:
            break
    return now


cdef inline Word* schedule(
    Word* end, int64_t cost, Word* added, const Word* reached, int words
) noexcept nogil:
    """Move `added` to a new entry at `end`, if it holds anything new. Return the new end."""
    cdef Word news = 0
    cdef int word
    end[0] = min(cost, MAX_TOTAL)
    for word in range(words):
        end[1 + word] = added[word]
        news |= added[word] & ~reached[word]
        added[word] = 0
    return end + (words + 1) * (news != 0)


cdef inline Word* take_due(
    Word* due, Word* end, int64_t* now, Word* reached, int words
) noexcept nogil:
    """Reach the earliest entries and drop those that are spent. Return the new end."""
    cdef Word* entry = due
    cdef Word* kept = due
    cdef Word news, earliest = DEAD_END
    cdef int word
    while entry != end:
        news = 0
        for word in range(words):
            news |= entry[1 + word] & ~reached[word]
        for word in range(words + 1):
            kept[word] = entry[word]
        earliest = min(earliest, entry[0] if news else <Word>DEAD_END)
        kept += (words + 1) * (news != 0)
        entry += words + 1
    while due != kept:
        for word in range(words):
            reached[word] |= due[1 + word] if due[0] == earliest else 0
        due += words + 1
    now[0] = earliest
    return kept
