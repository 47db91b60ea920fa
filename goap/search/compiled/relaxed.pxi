# h_max: the twin of goap.search.heuristics.relaxed.

cdef struct Arrival:
    int64_t cost
    int32_t atom

cdef struct Workspace:
    # One search's scratch memory for its heuristic, in one block.
    const Relaxation* task
    Word* scratch
    int64_t* reached  # By atom.
    int64_t* climbs
    int32_t* zone
    uint8_t* in_zone
    int64_t* costs  # By rule.
    int64_t* ready
    int32_t* unmet
    int32_t* costliest
    int32_t* cut
    # A priority queue in two parts. Arrivals that come in order, as all do when costs are
    # equal, wait in a line; only the others pay for a heap.
    Arrival* line
    Arrival* heap
    int32_t line_head
    int32_t line_size
    int32_t heap_size


cdef Workspace* new_workspace(const Relaxation* task) except NULL nogil:
    cdef size_t atoms = task.atom_count, rules = task.rule_count
    cdef size_t adds = task.adds.starts[rules], queue = atoms + adds + 1
    cdef Workspace* work = <Workspace*>allocate(
        sizeof(Workspace)
        + layered_scratch(task) * sizeof(Word)
        + 2 * queue * sizeof(Arrival)
        + (2 * atoms + 2 * rules) * sizeof(int64_t)
        + (2 * rules + adds + atoms) * sizeof(int32_t)
        + atoms
    )
    work.task = task
    work.scratch = <Word*>(work + 1)
    work.line = <Arrival*>(work.scratch + layered_scratch(task))
    work.heap = work.line + queue
    work.reached = <int64_t*>(work.heap + queue)
    work.climbs = work.reached + atoms
    work.costs = work.climbs + atoms
    work.ready = work.costs + rules
    work.unmet = <int32_t*>(work.ready + rules)
    work.costliest = work.unmet + rules
    work.cut = work.costliest + rules
    work.zone = work.cut + adds
    work.in_zone = <uint8_t*>(work.zone + atoms)
    memset(work.in_zone, 0, atoms)
    return work


cdef inline void arrive(Workspace* work, int32_t atom, int64_t cost) noexcept nogil:
    cdef int32_t place
    if cost >= work.reached[atom]:
        return
    work.reached[atom] = cost
    if work.line_head == work.line_size or work.line[work.line_size - 1].cost <= cost:
        work.line[work.line_size] = Arrival(cost, atom)
        work.line_size += 1
        return
    place = work.heap_size
    work.heap_size += 1
    while place > 0 and work.heap[(place - 1) >> 1].cost > cost:
        work.heap[place] = work.heap[(place - 1) >> 1]
        place = (place - 1) >> 1
    work.heap[place] = Arrival(cost, atom)


cdef inline int32_t next_atom(Workspace* work) noexcept nogil:
    """The cheapest atom in the queue, whose cost is now final; -1 when there is none."""
    cdef Arrival first
    while True:
        if work.line_head < work.line_size and (
            work.heap_size == 0 or work.line[work.line_head].cost <= work.heap[0].cost
        ):
            first = work.line[work.line_head]
            work.line_head += 1
        elif work.heap_size > 0:
            first = pop_arrival(work)
        else:
            work.line_head = work.line_size = 0
            return -1
        if first.cost == work.reached[first.atom]:
            return first.atom


cdef inline Arrival pop_arrival(Workspace* work) noexcept nogil:
    cdef Arrival first = work.heap[0], last = work.heap[work.heap_size - 1]
    cdef int32_t place = 0, child = 1
    work.heap_size -= 1
    while child < work.heap_size:
        child += child + 1 < work.heap_size and work.heap[child + 1].cost < work.heap[child].cost
        if last.cost <= work.heap[child].cost:
            break
        work.heap[place] = work.heap[child]
        place, child = child, 2 * child + 1
    work.heap[place] = last
    return first


cdef int seed(Workspace* work, const Word* state, void* search) except -1 nogil:
    """Begin an exploration with the atoms that are true in `state`."""
    cdef const Relaxation* task = work.task
    cdef int32_t index, atom, size = 1
    cdef bint true
    for atom in range(task.atom_count):
        work.reached[atom] = DEAD_END
    memcpy(work.unmet, task.need_counts, task.rule_count * sizeof(int32_t))
    work.reached[0], work.line[0] = 0, Arrival(0, 0)
    for index in range(task.range_count):
        atom, true = task.range_atoms[index], in_range(&task.ranges[index], state)
        work.reached[atom] = DEAD_END * (not true)
        work.line[size] = Arrival(0, atom)
        size += true
    work.line_head, work.line_size, work.heap_size = 0, size, 0
    for index in range(task.term_count):
        if holds(&task.terms[index], state, search):
            arrive(work, task.term_atoms[index], 0)
    return 0


cdef int64_t hmax(Workspace* work, const Word* state, void* search) except -1 nogil:
    cdef const Relaxation* task = work.task
    cdef int32_t index, atom, rule, added
    cdef int64_t so_far, step
    if task.layers != NULL:
        return layered_hmax(task, work.scratch, state, search)
    for index in range(task.counter_count):
        work.climbs[task.counters[index].atom] = climb(&task.counters[index], state, search)
    seed(work, state, search)
    while (atom := next_atom(work)) != -1 and atom != task.goal:
        so_far = work.reached[atom]
        for rule in task.waiting.items[task.waiting.starts[atom]:task.waiting.starts[atom + 1]]:
            work.unmet[rule] -= 1
            if work.unmet[rule] == 0:
                for index in range(task.adds.starts[rule], task.adds.starts[rule + 1]):
                    added, step = task.adds.items[index], task.costs[rule]
                    if index >= task.first_climb[rule]:
                        step = max(step, work.climbs[added])
                    arrive(work, added, min(so_far + step, MAX_TOTAL))
    return work.reached[task.goal]


cdef int64_t least_detour(Workspace* work, const Word* state, void* search) except -1 nogil:
    """The twin of `RelaxedHeuristic.detour`."""
    cdef const Relaxation* task = work.task
    cdef int32_t atom, rule, added, origin = travel_origin(state, search)
    cdef int64_t so_far, cost
    seed(work, state, search)
    while (atom := next_atom(work)) != -1 and atom != task.goal:
        so_far = work.reached[atom]
        for rule in task.waiting.items[task.waiting.starts[atom]:task.waiting.starts[atom + 1]]:
            work.unmet[rule] -= 1
            if work.unmet[rule] == 0:
                cost = max(so_far, detour_of(rule, origin, search))
                for added in task.adds.items[task.adds.starts[rule]:task.adds.starts[rule + 1]]:
                    arrive(work, added, cost)
    return work.reached[task.goal]


cdef int64_t climb(const Counter* counter, const Word* state, void* search) except -1 nogil:
    cdef Word code = code_of(&counter.field, state), threshold = counter.threshold
    cdef Word position = max(position_of(counter, code), counter.head_start)
    if counter.computed_threshold != NULL:
        locate_threshold(counter, state, search, &threshold)
    if threshold <= position:
        return 0
    cdef Word gap = threshold - position
    return max(
        capped_product((gap - 1) // counter.longest_step + 1, counter.least_cost),
        capped_product(gap // counter.best_step, counter.best_step_cost),
    )


cdef inline Word position_of(const Counter* counter, Word code) noexcept nogil:
    return code if counter.rising else counter.field.top - code


cdef int locate_threshold(
    const Counter* counter, const Word* state, void* search, Word* position
) except -1 nogil:
    cdef const Field* field = &counter.field
    cdef Number value
    cdef int64_t raw
    position[0] = 0
    if evaluate(counter.computed_threshold, state, search, &value) != IS_VALUE:
        return 0
    if field.kind == REAL and not fabs(value.real) <= MAX_FLOAT:
        return 0
    raw = <int64_t>nearest(value.real * 1e6) if field.kind == REAL else value.whole
    if <int64_t>field.base <= raw <= <int64_t>(field.top + field.base):
        position[0] = position_of(counter, <Word>raw - field.base)
        position[0] += counter.strict and position[0] < field.top
    return 0


cdef inline int64_t capped_product(Word count, Word cost) noexcept nogil:
    return MAX_TOTAL if cost != 0 and count > <Word>MAX_TOTAL // cost else <int64_t>(count * cost)
