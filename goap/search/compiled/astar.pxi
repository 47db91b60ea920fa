# The A* loop: the twin of goap.search.reference.astar.

@cython.final
cdef class AStar(Run):
    cdef Frontier frontier

    def __cinit__(
        self, Program program not None, heuristic, max_depth, tuple row not None,
        tuple start_row not None, data,
    ):
        cdef const Word* root = self.begin(program, heuristic, max_depth, row, start_row, data)
        self.admit(root, hash_of(root, program.words), NO_NODE, -1, 0, 0, 0)
        if passes(&program.goal, root, program.words, <void*>self):
            self.goal = 0

    def __dealloc__(self):
        PyMem_RawFree(self.frontier.chains.entries)

    def relaxed_estimate(self):
        cdef const Node* root = node_at(&self.nodes, 0)
        if not self.program.has_uses:
            return root.h
        if self.busy:
            raise RuntimeError("this search is being advanced")
        return self.estimate(state_of(root))

    def lowest_f(self):
        return self.frontier.chains.entries[0].first if self.frontier.chains.size else DEAD_END

    cdef int burst(self, int64_t last, int64_t work) except -1 nogil:
        cdef Node* node
        cdef Expansion* entry
        cdef int32_t number
        self.work = 0
        while self.goal == NO_NODE:
            if self.frontier.chains.size == 0:
                return CUT_SHORT if self.cut else EXHAUSTED
            number = self.frontier.chains.entries[0].node
            node = node_at(&self.nodes, number)
            if replacement(&self.nodes, node) != NO_NODE:
                drop_first(&self.frontier, &self.nodes, node)
                continue
            if self.frontier.chains.entries[0].first >= self.ceiling != DEAD_END:
                return EXHAUSTED
            if self.expansions.size >= last or self.work >= work:
                return RUNNING
            drop_first(&self.frontier, &self.nodes, node)
            self.expand(number, node)
            entry = <Expansion*>append_item(&self.expansions)
            entry[0] = Expansion(number, self.nodes.items.size)
        return AT_GOAL

    cdef inline int expand(self, int32_t number, const Node* node) except -1 nogil:
        cdef int words = self.nodes.words, index, count
        cdef int32_t depth = cap_of(&self.nodes, node).depth if self.nodes.capped else 0
        cdef int64_t g
        cdef const Successor* successor
        cdef const Word* state
        if passes(&self.program.goal, state_of(node), words, <void*>self):
            self.goal = number
            return 0
        if depth == self.max_depth and self.cut:
            return 0
        count = self.generate(state_of(node), node.operator)
        self.work += count + 1
        make_room(&self.nodes, count)
        for index in range(count):
            successor, state = &self.successors[index], self.successor_states + index * words
            if depth == self.max_depth:
                self.cut |= slot_for(&self.nodes, state, successor.hashed)[0] == 0
            elif self.program.has_uses and self.is_continuation(successor.variant):
                self.admit(
                    state, successor.hashed, number, successor.variant, node.g, depth, successor.cost
                )
            elif (g := node.g + successor.cost) <= MAX_TOTAL:
                self.admit(state, successor.hashed, number, successor.variant, g, depth + 1, 0)
            else:
                self.cut = True
        return 0

    cdef int64_t with_targets(
        self, int64_t relaxed, const Word* state, int32_t variant, int64_t next_key
    ) except -1 nogil:
        """Add to an estimate the travel and, for a continuation, the least cost of its steps."""
        cdef int64_t h = relaxed, detour
        if self.heuristic == HMAX or self.heuristic == LMCUT:
            if (detour := self.detour(state)) == DEAD_END:
                return DEAD_END
            h = min(relaxed + detour, MAX_TOTAL)
        if not self.is_continuation(variant):
            return h
        next_key += max(relaxed - self.program.operators[variant].least_cost, 0)
        return min(max(h, next_key), MAX_TOTAL)

    cdef inline int admit(
        self, const Word* state, Word hashed, int32_t parent, int32_t operator, int64_t g, int depth,
        int64_t next_key,
    ) except -1 nogil:
        cdef uint32_t* slot = slot_for(&self.nodes, state, hashed)
        cdef int32_t number = self.nodes.items.size
        cdef Node* node
        cdef int64_t h
        if slot[0] == 0:
            h = self.estimate(state)
            if self.program.has_uses and h != DEAD_END:
                h = self.with_targets(h, state, operator, next_key)
        else:
            node = node_at(&self.nodes, first_in(&self.nodes, slot))
            h = node.h
            if h == DEAD_END or not displace(&self.nodes, node, g, depth):
                return 0
        node = add_node(&self.nodes, state, parent, operator, g, h, depth)
        if slot[0] == 0:
            slot[0] = tag_of(&self.nodes, hashed) | (number + 1)
        if h != DEAD_END:
            push_open(&self.frontier, &self.nodes, number, node)
        return 0


cdef object Plan = result.Plan, FOUND = result.Status.FOUND, SATISFIED = result.Status.SATISFIED
cdef object MICRO_OBJECT = values.MICRO, new_tuple = tuple.__new__


@cython.final
cdef class Shortcut:
    """A small search in one call, where Python's bookkeeping would take longer than it does."""

    cdef Program program
    cdef object heuristic, max_depth, goal, schema
    cdef int64_t last

    def __cinit__(self, Program program not None, heuristic, max_depth, int64_t last):
        self.program, self.heuristic, self.max_depth = program, heuristic, max_depth
        self.goal, self.schema, self.last = program.task.goal_name, program.task.schema, last

    def run(self, state):
        """The `Plan` that an admissible A* finds within `last` expansions, or else that A*.

        A state of another schema must be checked first, so it gives None.
        """
        if state.schema is not self.schema:
            return None
        row = state.row
        cdef AStar search = AStar.__new__(
            AStar, self.program, self.heuristic, self.max_depth, row, row, None
        )
        if search.advance(self.last) != AT_GOAL:
            return search
        steps, units = search.solution()
        cost = units / MICRO_OBJECT
        status = FOUND if steps else SATISFIED
        return new_tuple(Plan, (status, self.goal, steps, cost, True, search.expanded, True, cost))
