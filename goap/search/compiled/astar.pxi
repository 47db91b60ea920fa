# The A* loop: the twin of goap.search.reference.astar.
#
# It runs in bursts of bounded work. Between bursts it holds the GIL, publishes how far it has
# come and lets signals in. The first burst keeps the GIL: most searches end within it, and to
# give the GIL up would cost them more than they take. Where one expansion alone might outlast
# it, it is left out.

cdef enum:
    FIRST_BURST = 5000
    BURST = 500000

cdef int RUNNING = contract.RUNNING, AT_GOAL = contract.AT_GOAL
cdef int EXHAUSTED = contract.EXHAUSTED, CUT_SHORT = contract.CUT_SHORT

cdef struct Expansion:
    int32_t node
    int32_t generated

cdef struct Successor:
    Word hashed
    int64_t cost
    int32_t operator


@cython.final
cdef class AStar:
    cdef readonly Py_ssize_t expanded, size
    cdef public bint interrupted
    cdef Program program
    cdef object callbacks
    cdef Estimate heuristic
    cdef int32_t max_depth, goal
    cdef int64_t work, estimate_work
    cdef bint cut, busy
    cdef cython.pymutex index_lock
    cdef int readers_waiting
    cdef Nodes nodes
    cdef Chunks expansions
    cdef Frontier frontier
    cdef Workspace* workspace
    cdef Successor* successors  # One block, with the two below.
    cdef Word* successor_states
    cdef Word* applicable

    def __cinit__(
        self, Program program not None, heuristic, max_depth, tuple row not None,
        tuple start_row not None, callbacks,
    ):
        cdef size_t count = program.operator_count + 1, words = program.words
        self.program, self.callbacks, self.heuristic = program, callbacks, ESTIMATES[heuristic]
        self.max_depth = -1 if max_depth is None else min(max_depth, INT32_MAX)
        self.nodes.words, self.nodes.capped = words, max_depth is not None
        self.nodes.items.stride = sizeof(Node) + (words + self.nodes.capped) * sizeof(Word)
        self.expansions.stride = sizeof(Expansion)
        self.successors = <Successor*>allocate(
            count * sizeof(Successor) + (count * words + program.sieve.set_words) * sizeof(Word)
        )
        self.successor_states = <Word*>(self.successors + count)
        self.applicable = self.successor_states + count * words
        self.estimate_work = 1
        if self.heuristic == HMAX or self.heuristic == LMCUT:
            self.workspace = new_workspace(program.relaxed())
            self.estimate_work += program.relaxation.rule_count >> 3 * (self.heuristic == HMAX)

        cdef Word* root = self.successor_states
        program.pack(row, start_row, callbacks and callbacks.names, root)
        make_room(&self.nodes, 1)
        self.admit(root, hash_of(root, words), NO_NODE, -1, 0, 0)
        self.goal = 0 if passes(&program.goal, root, words, <void*>self) else NO_NODE
        self.size = 1

    def __dealloc__(self):
        free_chunks(&self.nodes.items)
        free_chunks(&self.expansions)
        PyMem_RawFree(self.nodes.slots)
        PyMem_RawFree(self.frontier.heap)
        PyMem_RawFree(self.workspace)
        PyMem_RawFree(self.successors)

    def advance(self, int64_t last):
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
        cdef Node* node
        cdef Expansion* entry
        cdef int32_t number
        self.work = 0
        while self.goal == NO_NODE:
            if self.frontier.size == 0:
                return CUT_SHORT if self.cut else EXHAUSTED
            number = self.frontier.heap[0].head
            node = node_at(&self.nodes, number)
            if replacement(&self.nodes, node) != NO_NODE:
                drop_first(&self.frontier, &self.nodes, node)
                continue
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
        count = self.generate(state_of(node))
        self.work += count + 1
        make_room(&self.nodes, count)
        for index in range(count):
            successor, state = &self.successors[index], self.successor_states + index * words
            if depth == self.max_depth:
                self.cut |= slot_for(&self.nodes, state, successor.hashed)[0] == 0
            elif (g := node.g + successor.cost) <= MAX_TOTAL:
                self.admit(state, successor.hashed, number, successor.operator, g, depth + 1)
        return 0

    cdef inline int generate(self, const Word* state) except -1 nogil:
        """Make all of a state's successors first, so that their slots are fetched together."""
        cdef int words = self.nodes.words, block, word, count = 0
        cdef int64_t min_cost = self.program.min_cost
        cdef Word remaining
        cdef Word* next_state
        cdef Successor* successor
        cdef const Operator* operator
        sift(&self.program.sieve, state, self.applicable)
        for block in range(self.program.sieve.set_words):
            remaining = self.applicable[block]
            while remaining:
                successor = &self.successors[count]
                next_state = self.successor_states + count * words
                successor.operator = block * 64 + lowest_bit(remaining)
                remaining &= remaining - 1
                operator = &self.program.operators[successor.operator]
                successor.cost = operator.least_cost
                for word in range(words):
                    next_state[word] = state[word] & operator.kept[word] | operator.constants[word]
                if operator.plain or finish(
                    operator, state, words, <void*>self, min_cost, next_state, &successor.cost
                ):
                    successor.hashed = hash_of(next_state, words)
                    prefetch(&self.nodes.slots[successor.hashed & self.nodes.mask])
                    count += 1
        return count

    cdef inline int admit(
        self, const Word* state, Word hashed, int32_t parent, int32_t operator, int64_t g, int depth
    ) except -1 nogil:
        cdef uint32_t* slot = slot_for(&self.nodes, state, hashed)
        cdef int32_t number = self.nodes.items.size
        cdef Node* node
        cdef int64_t h
        if slot[0] == 0:
            h = self.estimate(state)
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
        if self.heuristic == COUNT:
            for index in range(self.program.want_count):
                units += MICRO * (not passes(&self.program.wants[index], state, words, search))
        elif self.program.own != NULL:
            cost_of(self.program.own, state, search, 0, &units)
        return units

    cdef int answer(self, int64_t index, const Word* state, Number* out) except -1:
        callback = self.program.lowering.callbacks[index]
        try:
            answer = self.callbacks.ask(callback, join_words(state, self.nodes.words))
        except values.UndefinedError:
            return UNDEFINED
        if answer is None:
            return IS_NONE
        out[0] = number_of(answer, callback.type, kind_of(callback.type), self.callbacks.names)
        return IS_VALUE

    cdef const Node* published(self, Py_ssize_t number) except NULL:
        if not 0 <= number < self.size:
            raise IndexError(number)
        return node_at(&self.nodes, number)

    cdef int32_t published_replacement(self, const Node* node) noexcept:
        cdef int32_t number = replacement(&self.nodes, node)
        return number if number < self.size else NO_NODE

    def solution(self):
        cdef const Node* node = self.published(self.goal)
        cdef int64_t cost = node.g
        cdef list steps = []
        while node.parent != NO_NODE:
            steps.append(self.program.names[node.operator])
            node = node_at(&self.nodes, node.parent)
        steps.reverse()
        return tuple(steps), cost

    def node(self, number):
        cdef const Node* node = self.published(number)
        return node.parent, node.operator, node.g, node.h, self.published_replacement(node)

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
