# What every run has: its nodes, its successor generator and its readers. It is the twin of
# goap.search.reference.nodes and goap.search.reference.forward.
#
# A run goes in bursts of bounded work. Between bursts it holds the GIL, publishes how far it has
# come and lets signals in. The first burst keeps the GIL: most searches end within it, and to
# give the GIL up would cost them more than they take. Where one expansion alone might outlast
# it, it is left out.

cdef enum:
    FIRST_BURST = 5000
    BURST = 500000

cdef enum Estimate:
    BLIND, HMAX, LMCUT, COUNT, DEMAND, OWN

cdef dict ESTIMATES = {
    "blind": BLIND, "hmax": HMAX, "lmcut": LMCUT, "count": COUNT, "demand": DEMAND, "own": OWN,
}

cdef int RUNNING = contract.RUNNING, AT_GOAL = contract.AT_GOAL
cdef int EXHAUSTED = contract.EXHAUSTED, CUT_SHORT = contract.CUT_SHORT

cdef struct Expansion:
    int32_t node
    int32_t generated

cdef struct Successor:
    Word hashed
    int64_t cost  # For a continuation, the least cost of its steps.
    int32_t variant  # The operator again, unless it takes a target and this is no continuation.
    int32_t operator


cdef class Run:
    cdef readonly Py_ssize_t expanded, size
    cdef public bint interrupted
    cdef public int64_t ceiling
    cdef Program program
    cdef object data
    cdef Candidates candidates  # Or None.
    cdef Table* table
    cdef int32_t target  # The row that `target` stands for.
    cdef Heap ranking
    cdef Estimate heuristic
    cdef int32_t max_depth, goal, capacity
    cdef int64_t work, estimate_work
    cdef bint cut, busy, unit_costs
    cdef cython.pymutex index_lock
    cdef int readers_waiting
    cdef Nodes nodes
    cdef Chunks expansions
    cdef Workspace* workspace
    cdef ShoppingList* shopping
    cdef Successor* successors  # One block, with the two below.
    cdef Word* successor_states
    cdef Word* applicable

    cdef const Word* begin(
        self, Program program, heuristic, max_depth, tuple row, tuple start_row, data
    ) except NULL:
        """Allocate the run's memory, and return the packed start state."""
        cdef size_t count = program.operator_count + 2, words = program.words
        self.program, self.data, self.heuristic = program, data, ESTIMATES[heuristic]
        if data is not None and data.table is not None:
            self.candidates = data.change_sets = data.change_sets or Candidates(program, data)
            self.table, count = &self.candidates.table, count + self.candidates.most_successors
        self.max_depth = -1 if max_depth is None else min(max_depth, INT32_MAX)
        self.ceiling, self.goal, self.size = DEAD_END, NO_NODE, 1
        self.nodes.words, self.nodes.capped = words, max_depth is not None
        self.nodes.items.stride = sizeof(Node) + (words + self.nodes.capped) * sizeof(Word)
        self.expansions.stride = sizeof(Expansion)
        self.successors = <Successor*>allocate(
            count * sizeof(Successor) + (count * words + program.sieve.set_words) * sizeof(Word)
        )
        self.successor_states = <Word*>(self.successors + count)
        self.applicable, self.capacity = self.successor_states + count * words, count
        self.estimate_work = 1
        if self.heuristic == HMAX or self.heuristic == LMCUT:
            self.workspace = new_workspace(program.relaxed())
            self.estimate_work += program.relaxation.rule_count >> 3 * (self.heuristic == HMAX)
        elif self.heuristic == DEMAND:
            self.shopping = new_shopping_list(program.demand(self.unit_costs))
            self.estimate_work += program.relaxation.rule_count >> 1
        program.pack(row, start_row, data and data.names, self.successor_states)
        make_room(&self.nodes, 1)
        if program.has_uses:
            self.begin_with_targets(self.successor_states)
        return self.successor_states

    cdef int begin_with_targets(self, const Word* root) except -1:
        cdef int32_t rule, origin
        cdef int64_t detour
        self.candidates.bind(self, root)
        self.estimate_work += self.table.count >> 7
        if self.shopping == NULL:
            return 0
        self.workspace = new_workspace(self.program.relaxed())
        origin = travel_origin(root, <void*>self)
        for rule in range(self.program.operator_count):
            if (detour := detour_of(rule, origin, <void*>self)) == DEAD_END:
                self.shopping.fresh_rules[rule].unmet += 1
            elif not self.unit_costs:
                self.shopping.fresh_rules[rule].setup = detour
        return 0

    def __dealloc__(self):
        free_chunks(&self.nodes.items)
        free_chunks(&self.expansions)
        PyMem_RawFree(self.nodes.slots)
        PyMem_RawFree(self.workspace)
        PyMem_RawFree(self.shopping)
        PyMem_RawFree(self.successors)
        PyMem_RawFree(self.ranking.entries)

    cpdef int advance(self, int64_t last) except -1:
        cdef int outcome
        cdef bint brief = self.estimate_work * self.program.operator_count <= FIRST_BURST
        if self.busy:
            raise RuntimeError("this search is already being advanced")
        self.busy = True
        try:
            outcome = self.burst(last, FIRST_BURST if brief else 0)
            while True:
                self.expanded, self.size = self.expansions.size, self.nodes.items.size
                if outcome != RUNNING or self.expanded >= last or self.interrupted:
                    return outcome
                PyErr_CheckSignals()
                while self.readers_waiting:  # The lock is not fair: we would win it back at once.
                    time.sleep(1e-4)
                with nogil, self.index_lock:
                    outcome = self.burst(last, BURST)
        finally:
            self.busy = False

    cdef int burst(self, int64_t last, int64_t work) except -1 nogil:
        """Expand nodes until there are `last` expansions or `work` is done; give the outcome."""
        with gil:
            raise NotImplementedError

    cdef int32_t repeats_of(self, int32_t number) noexcept:
        return not self.is_continuation(node_at(&self.nodes, number).operator)

    @cython.final
    cdef inline bint is_continuation(self, int32_t variant) noexcept nogil:
        cdef bint is_operator = 0 <= variant < self.program.operator_count
        return is_operator and self.program.operators[variant].use != NULL

    @cython.final
    cdef inline int generate(self, const Word* state, int32_t previous) except -1 nogil:
        """Make all of a state's successors first, so that their slots are fetched together."""
        if self.program.has_uses:
            return generate_variants(state, previous, <void*>self)
        cdef int words = self.nodes.words, block, word, count = 0
        cdef int64_t min_cost = self.program.min_cost
        cdef Word remaining
        cdef const Word* frozen = self.program.frozen
        cdef Word* next_state
        cdef Successor* successor
        cdef const Operator* operator
        sift(&self.program.sieve, state, self.applicable)
        for block in range(self.program.sieve.set_words):
            remaining = self.applicable[block]
            while remaining:
                successor = &self.successors[count]
                next_state = self.successor_states + count * words
                successor.variant = successor.operator = block * 64 + lowest_bit(remaining)
                remaining &= remaining - 1
                operator = &self.program.operators[successor.operator]
                successor.cost = operator.least_cost
                for word in range(words):
                    next_state[word] = state[word] & operator.kept[word] | operator.constants[word]
                if operator.plain or finish(
                    operator, state, words, <void*>self, min_cost, next_state, &successor.cost
                ):
                    if frozen != NULL:
                        restore_fields(frozen, state, next_state, words)
                    successor.hashed = hash_of(next_state, words)
                    prefetch(&self.nodes.slots[successor.hashed & self.nodes.mask])
                    count += 1
        if self.program.ties_at_floor:
            self.order_ties(state, count)
        return count

    @cython.final
    cdef int order_ties(self, const Word* state, int count) except -1 nogil:
        """Sort the successors that cost `min_cost` by their computed cost, in their places."""
        cdef int index, later, earlier
        for index in range(1, count):
            if self.successors[index].cost != self.program.min_cost:
                continue
            later = index
            for earlier in range(index - 1, -1, -1):
                if self.successors[earlier].cost != self.program.min_cost:
                    continue
                if self.computed_cost(earlier, state) <= self.computed_cost(later, state):
                    break
                self.swap_successors(earlier, later)
                later = earlier
        return 0

    @cython.final
    cdef double computed_cost(self, int index, const Word* state) except? -1 nogil:
        cdef const Operator* source = &self.program.operators[self.successors[index].operator]
        cdef Number cost
        cost.real = source.cost_before_floor
        if source.use != NULL:
            self.target = self.table.rows[self.successors[index].variant]
        if source.cost != NULL:
            evaluate(source.cost, state, <void*>self, &cost)
        return cost.real

    @cython.final
    cdef void swap_successors(self, int first, int second) noexcept nogil:
        cdef Successor held = self.successors[first]
        cdef Word* states = self.successor_states
        cdef int word, words = self.nodes.words
        self.successors[first] = self.successors[second]
        self.successors[second] = held
        for word in range(words):
            states[first * words + word], states[second * words + word] = (
                states[second * words + word], states[first * words + word]
            )

    @cython.final
    cdef inline int64_t estimate(self, const Word* state) except -1 nogil:
        cdef void* search = <void*>self
        cdef int64_t units = 0
        cdef int index, words = self.nodes.words
        self.work += self.estimate_work
        if self.heuristic == BLIND:
            return self.program.least_cost * (not passes(&self.program.goal, state, words, search))
        if self.heuristic == HMAX:
            return hmax(self.workspace, state, search)
        if self.heuristic == LMCUT:
            return lmcut(self.workspace, state, search)
        if self.heuristic == DEMAND:
            return make_shopping_list(self.shopping, state, search)
        if self.heuristic == COUNT:
            for index in range(self.program.want_count):
                units += MICRO * (not passes(&self.program.wants[index], state, words, search))
        elif self.program.own != NULL:
            cost_of(self.program.own, state, search, 0, &units)
        return units

    @cython.final
    cdef inline int64_t detour(self, const Word* state) except -1 nogil:
        return least_detour(self.workspace, state, <void*>self) if self.program.has_uses else 0

    cdef int answer(self, int64_t index, const Word* state, Number* out) except -1:
        callback = self.program.lowering.callbacks[index]
        try:
            answer = self.data.ask(callback, join_words(state, self.nodes.words), self.target)
        except values.UndefinedError:
            return UNDEFINED
        if answer is None:
            return IS_NONE
        out[0] = number_of(answer, callback.type, kind_of(callback.type), self.data.names)
        return IS_VALUE

    cdef const Node* published(self, Py_ssize_t number) except NULL:
        if not 0 <= number < self.size:
            raise IndexError(number)
        return node_at(&self.nodes, number)

    cdef int32_t published_replacement(self, const Node* node) noexcept:
        cdef int32_t number = replacement(&self.nodes, node)
        return number if number < self.size else NO_NODE

    cpdef tuple solution(self):
        cdef int32_t number = self.goal
        cdef const Node* node = self.published(number)
        cdef int64_t cost = node.g
        cdef list steps = []
        while node.parent != NO_NODE:
            if node.operator < self.program.operator_count:
                name = self.program.names[node.operator]
            else:
                operator = operator_of(self.table, node.operator)
                name = self.data.step_name(operator, self.table.rows[node.operator])
            for _ in range(self.repeats_of(number)):
                steps.append(name)
            number = node.parent
            node = node_at(&self.nodes, number)
        steps.reverse()
        return tuple(steps), cost

    def node(self, number):
        cdef const Node* node = self.published(number)
        return node.parent, node.operator, node.g, node.h, self.published_replacement(node)

    def repeats(self, number):
        self.published(number)
        return self.repeats_of(number)

    def state(self, number):
        return join_words(state_of(self.published(number)), self.nodes.words)

    def expansion(self, Py_ssize_t index):
        if not 0 <= index < self.expanded:
            raise IndexError(index)
        cdef Expansion* expansion = <Expansion*>item_at(&self.expansions, index)
        return expansion.node, expansion.generated

    def arrivals(self, packed):
        cdef Arena arena = Arena()
        cdef Word* state = <Word*>arena.take(self.nodes.words, sizeof(Word))
        cdef int32_t number
        split_words(packed, state, self.nodes.words)
        cdef Word hashed = hash_of(state, self.nodes.words)
        self.readers_waiting += 1
        with self.index_lock:
            number = first_in(&self.nodes, slot_for(&self.nodes, state, hashed))
        self.readers_waiting -= 1
        found = []
        while NO_NODE < number < self.size:
            found.append(number)
            number = node_at(&self.nodes, number).later
        return found

    def columns(self):
        cdef Py_ssize_t index, size = self.size, expanded = self.expanded
        cdef array.array ints = array.array("i"), longs = array.array("q")
        cdef array.array parent = array.clone(ints, size, False)
        cdef array.array action = array.clone(ints, size, False)
        cdef array.array g = array.clone(longs, size, False), h = array.clone(longs, size, False)
        cdef array.array replaced_by = array.clone(ints, size, False)
        cdef array.array order = array.clone(ints, expanded, False)
        cdef array.array generated = array.clone(ints, expanded, False)
        cdef const Node* node
        cdef const Expansion* expansion
        for index in range(size):
            node = node_at(&self.nodes, index)
            parent.data.as_ints[index], action.data.as_ints[index] = node.parent, node.operator
            g.data.as_longlongs[index], h.data.as_longlongs[index] = node.g, node.h
            replaced_by.data.as_ints[index] = self.published_replacement(node)
        for index in range(expanded):
            expansion = <Expansion*>item_at(&self.expansions, index)
            order.data.as_ints[index] = expansion.node
            generated.data.as_ints[index] = expansion.generated
        return contract.Columns(parent, action, g, h, replaced_by, order, generated)
