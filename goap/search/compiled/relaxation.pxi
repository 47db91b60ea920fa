# The relaxed task as flat arrays: the twin of goap.compiler.relaxation.

cdef struct Lists:
    # List i is items[starts[i]:starts[i + 1]].
    int32_t* starts
    int32_t* items

cdef struct Counter:
    int32_t atom
    Field field
    bint rising
    bint strict
    Word threshold
    Expression* computed_threshold
    Word head_start
    Word longest_step
    Word least_cost
    Word best_step
    Word best_step_cost

cdef struct Relaxation:
    int32_t atom_count
    int32_t rule_count
    int32_t range_count
    int32_t term_count
    int32_t counter_count
    int32_t goal
    Range* ranges
    int32_t* range_atoms
    Expression* terms
    int32_t* term_atoms
    Counter* counters
    int64_t* costs
    int32_t* need_counts
    int32_t* first_climb  # Where a rule's climbs begin among its adds.
    Lists needs  # By rule.
    Lists adds
    Lists waiting  # By atom.
    Lists achievers
    Layers* layers  # Or NULL.


cdef int32_t* ints_of(Arena arena, list numbers) except NULL:
    cdef int32_t* out = <int32_t*>arena.take(len(numbers), sizeof(int32_t))
    cdef int index
    for index in range(len(numbers)):
        out[index] = numbers[index]
    return out


cdef Lists lists_of(Arena arena, lists) except *:
    starts, items = [0], []
    for each in lists:
        items += each
        starts.append(len(items))
    return Lists(ints_of(arena, starts), ints_of(arena, items))


cdef Relaxation* build_relaxation(Lowering lowering, source) except NULL:
    cdef Arena arena = lowering.arena
    cdef Relaxation* relaxation = <Relaxation*>arena.take(1, sizeof(Relaxation))
    cdef int index
    rules = source.rules
    relaxation.atom_count, relaxation.rule_count = source.atom_count, len(rules)
    relaxation.range_count, relaxation.term_count = len(source.ranges), len(source.terms)
    relaxation.counter_count, relaxation.goal = len(source.counters), source.goal

    relaxation.range_atoms = ints_of(arena, [atom for atom, _ in source.ranges])
    relaxation.ranges = <Range*>arena.take(relaxation.range_count, sizeof(Range))
    for index, (_, test) in enumerate(source.ranges):
        relaxation.ranges[index] = range_of(test)
    relaxation.term_atoms = ints_of(arena, [atom for atom, _ in source.terms])
    relaxation.terms = <Expression*>arena.take(relaxation.term_count, sizeof(Expression))
    for index, (_, term) in enumerate(source.terms):
        lowering.lower(term, WHOLE, &relaxation.terms[index])
    relaxation.counters = <Counter*>arena.take(relaxation.counter_count, sizeof(Counter))
    for index, counter in enumerate(source.counters):
        build_counter(&relaxation.counters[index], lowering, counter)

    relaxation.needs = lists_of(arena, [rule.needs for rule in rules])
    relaxation.adds = lists_of(arena, [rule.adds + rule.climbs for rule in rules])
    relaxation.waiting = lists_of(arena, source.rules_by_precondition())
    relaxation.achievers = lists_of(arena, source.rules_by_effect())
    relaxation.need_counts = ints_of(arena, [len(rule.needs) for rule in rules])
    relaxation.first_climb = ints_of(arena, [len(rule.adds) for rule in rules])
    relaxation.costs = <int64_t*>arena.take(len(rules), sizeof(int64_t))
    for index, rule in enumerate(rules):
        relaxation.costs[index] = rule.cost
        relaxation.first_climb[index] += relaxation.adds.starts[index]
    relaxation.layers = build_layers(arena, source)
    return relaxation


cdef Relaxation* mask_relaxation(const Relaxation* whole, Arena arena, rules) except NULL:
    """A copy that shares the lists of `whole`, and in which `rules` never fire."""
    cdef Relaxation* relaxation = <Relaxation*>arena.take(1, sizeof(Relaxation))
    relaxation[0] = whole[0]
    relaxation.need_counts = ints_of(
        arena, [whole.need_counts[rule] + (rule in rules) for rule in range(whole.rule_count)]
    )
    if whole.layers != NULL:
        relaxation.layers = <Layers*>arena.take(1, sizeof(Layers))
        relaxation.layers[0] = whole.layers[0]
        mask_sieve(&relaxation.layers.sieve, arena, [whole.layers.numbers[rule] for rule in rules])
    return relaxation


cdef int build_counter(Counter* counter, Lowering lowering, source) except -1:
    counter.atom, counter.rising, counter.strict = source.atom, source.rising, source.strict
    counter.field = field_of(source.variable, lowering.task.layout)
    if isinstance(source.threshold, int):
        counter.threshold = source.threshold
    else:
        counter.computed_threshold = lowering.expression(source.threshold, counter.field.kind)
    counter.head_start = source.head_start
    counter.longest_step, counter.least_cost = source.longest_step, source.least_cost
    counter.best_step, counter.best_step_cost = source.best_step, source.best_step_cost
    return 0
