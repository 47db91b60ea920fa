# LM-cut. The reference recomputes h_max for each round; here it is repaired from the rules that
# became cheaper. A rule's costliest need is the first of those that cost most, so both agree.


cdef int64_t lmcut(Workspace* work, const Word* state, void* search) except -1 nogil:
    cdef const Relaxation* task = work.task
    cdef int32_t rule, size
    cdef int64_t least, total = 0
    explore(work, state, search)
    if work.reached[task.goal] == DEAD_END:
        return DEAD_END
    while work.reached[task.goal] != 0:
        size = find_cut(work)
        least = DEAD_END
        for rule in work.cut[:size]:
            least = min(least, work.costs[rule])
        for rule in work.cut[:size]:
            work.costs[rule] -= least
            fire(work, rule)
        repair(work)
        total = min(total + least, MAX_TOTAL)
    return max(total, hmax(work, state, search)) if task.counter_count else total


cdef inline void fire(Workspace* work, int32_t rule) noexcept nogil:
    cdef const Lists* adds = &work.task.adds
    cdef int64_t cost = min(work.ready[rule] + work.costs[rule], MAX_TOTAL)
    cdef int32_t atom
    for atom in adds.items[adds.starts[rule]:adds.starts[rule + 1]]:
        arrive(work, atom, cost)


cdef inline int64_t find_costliest(Workspace* work, int32_t rule) noexcept nogil:
    cdef const Lists* needs = &work.task.needs
    cdef int32_t atom, costliest = 0
    cdef int64_t most = -1
    for atom in needs.items[needs.starts[rule]:needs.starts[rule + 1]]:
        costliest = atom if work.reached[atom] > most else costliest
        most = max(most, work.reached[atom])
    work.costliest[rule] = costliest
    return most


cdef int explore(Workspace* work, const Word* state, void* search) except -1 nogil:
    cdef const Relaxation* task = work.task
    cdef int32_t atom, rule
    memcpy(work.costs, task.costs, task.rule_count * sizeof(int64_t))
    memset(work.costliest, -1, task.rule_count * sizeof(int32_t))
    seed(work, state, search)
    while (atom := next_atom(work)) != -1:
        for rule in task.waiting.items[task.waiting.starts[atom]:task.waiting.starts[atom + 1]]:
            work.unmet[rule] -= 1
            if work.unmet[rule] == 0:
                work.ready[rule] = find_costliest(work, rule)
                fire(work, rule)
    return 0


cdef void repair(Workspace* work) noexcept nogil:
    cdef const Lists* waiting = &work.task.waiting
    cdef int32_t atom, rule
    cdef int64_t ready
    while (atom := next_atom(work)) != -1:
        for rule in waiting.items[waiting.starts[atom]:waiting.starts[atom + 1]]:
            if work.costliest[rule] == atom:
                ready = find_costliest(work, rule)
                if ready < work.ready[rule]:
                    work.ready[rule] = ready
                    fire(work, rule)


cdef int32_t find_cut(Workspace* work) noexcept nogil:
    """Fill `work.cut` with the rules that lead into the goal's zone, and count them."""
    cdef const Lists* achievers = &work.task.achievers
    cdef int32_t atom, rule, costliest, visited = 0, zone_size = 1, entries = 0, size = 0
    work.zone[0] = work.task.goal
    work.in_zone[work.task.goal] = True
    while visited < zone_size:
        atom = work.zone[visited]
        visited += 1
        for rule in achievers.items[achievers.starts[atom]:achievers.starts[atom + 1]]:
            costliest = work.costliest[rule]
            if costliest == -1 or work.in_zone[costliest]:
                continue
            if work.costs[rule] == 0:
                work.in_zone[costliest] = True
                work.zone[zone_size] = costliest
                zone_size += 1
            elif work.unmet[rule] == 0:  # Borrowed, to list each rule once.
                work.unmet[rule] = 1
                work.cut[entries] = rule
                entries += 1
    for rule in work.cut[:entries]:
        work.unmet[rule] = 0
        work.cut[size] = rule
        size += not work.in_zone[work.costliest[rule]]
    for atom in work.zone[:zone_size]:
        work.in_zone[atom] = False
    return size
