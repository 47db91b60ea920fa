# The demand estimate: the twin of goap.search.heuristics.demand.

cdef enum:
    TRUE_ALREADY = -1
    UNREACHED = -2
    COMPUTED_COSTS = 0  # The lists of `Resources.varying`.
    TRAVEL = 1
    COMPUTED_FLOWS = 2

cdef double MOST_USES = reference_demand.MOST_USES
cdef double LARGEST_CHANGE = reference_demand.LARGEST_CHANGE
cdef int PASSES = reference_demand.PASSES

cdef struct Stock:
    double supply
    double consumed
    double peak
    double leftover
    double final

cdef struct RuleState:
    int64_t cost
    int64_t setup
    Word shortages
    int32_t unmet
    bint visited  # The combination with this number has been counted.

cdef struct AtomState:
    int64_t reached
    Word behind
    int32_t supporter
    bint listed

cdef struct ShoppingList:
    # One search's scratch memory for the estimate, in one block. It holds the last list made.
    const Resources* model
    double* uses  # By rule.
    RuleState* rules
    RuleState* fresh_rules
    AtomState* atoms
    Stock* stocks
    double* changes  # By flow.
    Word* pending
    Heap queue  # Each entry is (cost, 0, atom). It has room for all, so it never grows.
    int32_t* stack
    int32_t stack_size
    double total


cdef ShoppingList* new_shopping_list(const Resources* model) except NULL nogil:
    cdef const Relaxation* task = model.relaxation
    cdef size_t atoms = task.atom_count, rules = task.rule_count, index
    cdef size_t queue = task.adds.starts[rules] + 1, pending = model.count // 64 + 1
    cdef ShoppingList* work = <ShoppingList*>allocate_zeroed(
        sizeof(ShoppingList)
        + rules * (sizeof(double) + 2 * sizeof(RuleState))
        + atoms * (sizeof(AtomState) + sizeof(int32_t))
        + model.count * sizeof(Stock)
        + model.flow_count * sizeof(double)
        + pending * sizeof(Word)
        + queue * sizeof(Entry)
    )
    work.model = model
    work.uses = <double*>(work + 1)
    work.rules = <RuleState*>(work.uses + rules)
    work.fresh_rules = work.rules + rules
    work.atoms = <AtomState*>(work.fresh_rules + rules)
    work.stocks = <Stock*>(work.atoms + atoms)
    work.changes = <double*>(work.stocks + model.count)
    work.pending = <Word*>(work.changes + model.flow_count)
    work.queue = Heap(<Entry*>(work.pending + pending), 0, queue)
    work.stack = <int32_t*>(work.queue.entries + queue)
    for index in range(rules):
        work.fresh_rules[index] = RuleState(
            model.rule_costs[index], 0, 0, task.need_counts[index], False
        )
    for index in range(<size_t>model.flow_count):
        work.changes[index] = model.flows[index].change
    return work


cdef int64_t make_shopping_list(ShoppingList* work, const Word* state, void* search) except -1 nogil:
    """Return the list's cost, and leave in `work.uses` how often it takes each rule."""
    cdef const Resources* model = work.model
    cdef const Relaxation* task = model.relaxation
    cdef const int32_t* starts = model.varying.starts
    cdef int32_t rule, flow
    cdef int64_t cost
    cdef Number change
    memset(work.uses, 0, task.rule_count * sizeof(double))
    memcpy(work.rules, work.fresh_rules, task.rule_count * sizeof(RuleState))
    for rule in model.varying.items[starts[COMPUTED_COSTS]:starts[COMPUTED_COSTS + 1]]:
        if cost_of(model.costs[rule], state, search, model.min_cost, &cost):
            work.rules[rule].cost = min(cost, MAX_TOTAL)
    explore_additively(work, state, search)
    if work.atoms[task.goal].supporter == UNREACHED:
        return DEAD_END
    for rule in model.varying.items[starts[TRAVEL]:starts[TRAVEL + 1]]:
        work.rules[rule].cost = model.travel_costs[rule]
    for flow in model.varying.items[starts[COMPUTED_FLOWS]:starts[COMPUTED_FLOWS + 1]]:
        work.changes[flow] = 0
        if evaluate(model.flows[flow].computed, state, search, &change) == IS_VALUE:
            work.changes[flow] = change.real if fabs(change.real) <= LARGEST_CHANGE else 0
    read_stocks(work, state)
    meet_demand(work)
    return <int64_t>work.total if work.total < <double>MAX_TOTAL else MAX_TOTAL


cdef int explore_additively(ShoppingList* work, const Word* state, void* search) except -1 nogil:
    cdef const Relaxation* task = work.model.relaxation
    cdef AtomState* atoms = work.atoms
    cdef int32_t index, atom
    cdef int64_t so_far
    for atom in range(task.atom_count):
        atoms[atom] = AtomState(DEAD_END, 0, UNREACHED, False)
    atoms[0] = AtomState(0, 0, TRUE_ALREADY, False)
    for index in range(task.range_count):
        if in_range(&task.ranges[index], state):
            atoms[task.range_atoms[index]] = atoms[0]
    for index in range(task.term_count):
        if holds(&task.terms[index], state, search):
            atoms[task.term_atoms[index]] = atoms[0]
    for atom in range(task.atom_count):
        if atoms[atom].supporter == TRUE_ALREADY:
            propagate(work, atom)
    while work.queue.size:
        so_far = work.queue.entries[0].first
        atom = pop_entry(&work.queue)
        if so_far == atoms[atom].reached:
            propagate(work, atom)
    return 0


cdef inline int propagate(ShoppingList* work, int32_t atom) except -1 nogil:
    """Give the rules that wait for an atom its final cost, and fire those that are ready."""
    cdef const Relaxation* task = work.model.relaxation
    cdef AtomState source = work.atoms[atom]
    cdef RuleState* waiting
    cdef int32_t rule, added
    cdef int64_t cost
    for rule in task.waiting.items[task.waiting.starts[atom]:task.waiting.starts[atom + 1]]:
        waiting = &work.rules[rule]
        waiting.setup = min(waiting.setup + source.reached, MAX_TOTAL)
        waiting.shortages |= source.behind
        waiting.unmet -= 1
        if waiting.unmet:
            continue
        cost = min(waiting.setup + waiting.cost, MAX_TOTAL)
        for added in task.adds.items[task.adds.starts[rule]:task.adds.starts[rule + 1]]:
            if cost < work.atoms[added].reached:
                work.atoms[added] = AtomState(
                    cost, waiting.shortages | work.model.bits[added], rule, False
                )
                push_entry(&work.queue, Entry(cost, 0, added))
    return 0


cdef inline void read_stocks(ShoppingList* work, const Word* state) noexcept nogil:
    cdef const Resources* model = work.model
    cdef const Weight* weight
    cdef int32_t resource, index
    cdef double stock
    for resource in range(model.count):
        stock = 0
        for index in range(model.first_weight[resource], model.first_weight[resource + 1]):
            weight = &model.weights[index]
            stock += weight.weight * <double><int64_t>(
                code_of(&weight.field, state) + weight.field.base
            )
        work.stocks[resource] = Stock(stock, 0, -INFINITY, INFINITY, -INFINITY)


cdef inline void mark_pending(ShoppingList* work, int32_t resource) noexcept nogil:
    work.pending[resource >> 6] |= <Word>1 << (resource & 63)


cdef inline int32_t take_pending(ShoppingList* work) noexcept nogil:
    """Unmark the first resource that may be short, and return it; or NONE."""
    cdef int32_t block, resource
    for block in range(work.model.count // 64 + 1):
        if work.pending[block]:
            resource = 64 * block + lowest_bit(work.pending[block])
            work.pending[block] &= work.pending[block] - 1
            return resource
    return NONE


cdef void meet_demand(ShoppingList* work) noexcept nogil:
    cdef int32_t resource
    cdef int64_t choices = PASSES * <int64_t>work.model.relaxation.rule_count
    cdef const Stock* stock
    cdef double at_end, shortage
    memset(work.pending, 0, (work.model.count // 64 + 1) * sizeof(Word))
    work.total, work.stack[0], work.stack_size = 0, work.model.relaxation.goal, 1
    while True:
        while work.stack_size:
            work.stack_size -= 1
            achieve(work, work.stack[work.stack_size])
        if choices == 0 or (resource := take_pending(work)) == NONE:
            return
        stock = &work.stocks[resource]
        at_end = max(stock.final, stock.leftover if stock.leftover < INFINITY else -INFINITY)
        shortage = max(stock.peak, at_end + stock.consumed) - stock.supply
        if shortage > 0:
            choices -= 1
            produce(work, resource, shortage)


cdef inline void achieve(ShoppingList* work, int32_t atom) noexcept nogil:
    cdef const Lists* achievers = &work.model.relaxation.achievers
    cdef int32_t rule
    if not work.model.needs_own_step[atom]:
        for rule in achievers.items[achievers.starts[atom]:achievers.starts[atom + 1]]:
            if work.uses[rule]:
                return
    use(work, work.atoms[atom].supporter, 1, atom == work.model.relaxation.goal)


cdef inline void produce(ShoppingList* work, int32_t resource, double shortage) noexcept nogil:
    cdef int32_t number = cheapest_producer(work, resource, shortage)
    if number == NONE:
        work.total += work.model.penalty
        work.stocks[resource].supply += shortage
        return
    cdef const Flow* flow = &work.model.flows[number]
    cdef double gain = work.changes[number]
    cdef double uses = 1 if work.model.single_use[flow.rule] else uses_for(gain, shortage)
    if gain <= 0:
        work.stocks[resource].supply += shortage
        uses = 0 if work.uses[flow.rule] else 1
        if flow.source != NONE:
            work.stocks[flow.source].consumed += shortage / flow.rate
            work.stocks[flow.source].final = max(work.stocks[flow.source].final, 0)
            mark_pending(work, flow.source)
    mark_pending(work, resource)
    use(work, flow.rule, uses, False)


cdef inline int32_t cheapest_producer(
    const ShoppingList* work, int32_t resource, double shortage
) noexcept nogil:
    cdef const Resources* model = work.model
    cdef const Lists* producers = &model.producers
    cdef const Stock* stock = &work.stocks[resource]
    cdef const Flow* flow
    cdef const RuleState* rule
    cdef int32_t number, chosen = NONE
    cdef bint waits, best_waits = True
    cdef double cost, each, best = INFINITY
    for number in producers.items[producers.starts[resource]:producers.starts[resource + 1]]:
        flow = &model.flows[number]
        rule = &work.rules[flow.rule]
        if rule.unmet or (model.single_use[flow.rule] and work.uses[flow.rule]):
            continue
        if max(stock.supply, flow.level) < stock.peak:
            continue
        each = <double>rule.cost + model.input_costs[flow.rule]
        cost = 0 if work.uses[flow.rule] else <double>rule.setup
        cost += uses_for(work.changes[number], shortage) * each
        waits = rule.shortages >> (resource & 63) & 1
        waits |= flow.computed != NULL and work.changes[number] <= 0
        if waits < best_waits or (waits == best_waits and cost < best):
            chosen, best_waits, best = number, waits, cost
    return chosen


cdef inline double uses_for(double gain, double shortage) noexcept nogil:
    return ceil(min(shortage / gain, MOST_USES)) if gain > 0 else 1


cdef inline void use(ShoppingList* work, int32_t rule, double uses, bint at_end) noexcept nogil:
    cdef const Resources* model = work.model
    cdef int32_t number
    cdef double change
    cdef Stock* stock
    if not work.uses[rule]:
        require(work, rule, at_end)
    work.uses[rule] += uses
    work.total += uses * <double>work.rules[rule].cost
    for number in range(model.first_flow[rule], model.first_flow[rule + 1]):
        stock, change = &work.stocks[model.flows[number].resource], work.changes[number]
        if change >= 0:
            stock.supply += uses * change
            continue
        stock.consumed -= uses * change
        mark_pending(work, model.flows[number].resource)
        stock.leftover = min(stock.leftover, model.flows[number].needed + change)


cdef inline void enter_combination(ShoppingList* work, int32_t rule) noexcept nogil:
    cdef const Lists* atoms = &work.model.combination_atoms
    cdef RuleState* combination = &work.rules[work.model.combination_of[rule]]
    cdef int32_t atom
    if combination.visited:
        return
    combination.visited = True
    for atom in atoms.items[atoms.starts[rule]:atoms.starts[rule + 1]]:
        if work.atoms[atom].supporter != TRUE_ALREADY:
            work.total += work.model.combination_costs[rule]
            return


cdef inline void require(ShoppingList* work, int32_t rule, bint at_end) noexcept nogil:
    cdef const Resources* model = work.model
    cdef const Lists* needs = &model.relaxation.needs
    cdef int32_t atom, resource
    cdef double* demand
    enter_combination(work, rule)
    for atom in needs.items[needs.starts[rule]:needs.starts[rule + 1]]:
        if (resource := model.resource_of[atom]) != NONE:
            demand = &work.stocks[resource].final if at_end else &work.stocks[resource].peak
            demand[0] = max(demand[0], model.amounts[atom])
            mark_pending(work, resource)
        elif work.atoms[atom].supporter != TRUE_ALREADY and not work.atoms[atom].listed:
            work.atoms[atom].listed = True
            work.stack[work.stack_size] = atom
            work.stack_size += 1
