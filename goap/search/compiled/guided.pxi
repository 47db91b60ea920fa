# Greedy search and beam search: the twin of goap.search.reference.guided.

cdef int MOST_REPEATS = contract.MOST_REPEATS, TURNS = contract.TURNS
cdef int MOST_REPEATS_ON_TARGET = contract.MOST_REPEATS_ON_TARGET
cdef int32_t GOAL_LAYER = contract.GOAL_LAYER

cdef struct Move:
    # How a node was reached, and what became of it.
    int32_t repeats
    int32_t steps
    int32_t layer
    int32_t rank
    bint closed


cdef inline bint differ(const Word* one, const Word* other, const Word* mask, int words) noexcept nogil:
    cdef Word difference = 0
    cdef int word
    for word in range(words):
        difference |= (one[word] ^ other[word]) & mask[word]
    return difference != 0


@cython.final
cdef class GuidedSearch(Run):
    cdef readonly int64_t steps_tried
    cdef int32_t longest_plan
    cdef bint is_beam, listed_only
    cdef int64_t width, layer_size
    cdef double weight
    cdef int32_t current_layer, taken
    cdef int32_t* script  # Pairs of a variant and its repeats; or NULL.
    cdef Arena arena
    cdef Chunks moves  # By node.
    cdef Heap opened, listed
    cdef double* wanted  # By successor, its uses on the shopping list of the node being expanded.
    cdef Entry* best  # By operator with a target, its best successor that followed the list.

    def __cinit__(
        self, Program program not None, max_depth, longest_plan, beam, bint unit_costs, script,
        tuple row not None, tuple start_row not None, data,
    ):
        self.unit_costs = unit_costs
        cdef const Word* root = self.begin(program, "demand", max_depth, row, start_row, data)
        cdef Word hashed = hash_of(root, program.words)
        cdef int64_t h = self.estimate(root)
        self.longest_plan = min(longest_plan, INT32_MAX)
        self.is_beam = self.cut = beam is not None
        if self.is_beam:
            self.width, self.weight, self.layer_size, self.listed_only = beam
        if script is not None:
            self.arena, self.cut = Arena(), True
            self.script = ints_of(self.arena, [number for move in script for number in move])
        self.moves.stride = sizeof(Move)
        self.wanted = <double*>allocate(self.capacity * sizeof(double))
        self.best = <Entry*>allocate((program.operator_count + 1) * sizeof(Entry))
        slot_for(&self.nodes, root, hashed)[0] = tag_of(&self.nodes, hashed) | 1
        add_node(&self.nodes, root, NO_NODE, -1, 0, h, 0)
        (<Move*>append_item(&self.moves))[0] = Move(1, 0, 0, 0, False)
        if h != DEAD_END:
            push_entry(&self.opened, Entry(0, 0, 0))

    def __dealloc__(self):
        free_chunks(&self.moves)
        PyMem_RawFree(self.opened.entries)
        PyMem_RawFree(self.listed.entries)
        PyMem_RawFree(self.wanted)
        PyMem_RawFree(self.best)

    def layer(self, number):
        self.published(number)
        return self.move(number).layer

    def rank(self, index):
        return self.move(self.expansion(index)[0]).rank

    def shortened(self, int64_t most_steps):
        cdef int32_t number = self.goal, at = 0, count, kept
        cdef int64_t cost, rest = self.published(number).g
        cdef size_t size = self.nodes.words * sizeof(Word)
        cdef Arena arena = Arena()
        cdef Word* state = <Word*>arena.take(2, size)
        cdef Word* trial = <Word*>arena.take(2, size)
        plan = []
        while number:
            plan += [node_at(&self.nodes, number).operator] * self.move(number).repeats
            number = node_at(&self.nodes, number).parent
        count = len(plan)
        cdef int32_t* steps = ints_of(arena, plan[::-1])
        cdef int32_t* others = ints_of(arena, plan)
        memcpy(state, state_of(node_at(&self.nodes, 0)), size)
        while at < count and most_steps > 0:
            if at == 0 or steps[at] != steps[at - 1]:
                most_steps -= count - at
                memcpy(trial, state, size)
                kept, cost = 0, 0
                for number in range(at + 1, count):
                    others[kept] = steps[number]
                    kept += self.run_if_it_can(steps[number], trial, &cost)
                if cost < rest and passes(&self.program.goal, trial, self.nodes.words, <void*>self):
                    memcpy(steps + at, others, kept * sizeof(int32_t))
                    count, rest = at + kept, cost
                    continue
            cost = 0
            self.run_if_it_can(steps[at], state, &cost)
            at, rest = at + 1, rest - cost
        if count == len(plan):
            return None
        return [(step, len(list(group))) for step, group in groupby([steps[at] for at in range(count)])]

    cdef int run_if_it_can(self, int32_t variant, Word* state, int64_t* total) except -1 nogil:
        """Whether a step can run. If so, it changes `state`, which has room for a second state."""
        cdef int32_t number = operator_of(self.table, variant) if self.program.has_uses else variant
        cdef Word* after = state + self.nodes.words
        cdef int64_t cost
        self.target = AGENT if number == variant else self.table.rows[variant]
        if not apply_operator(&self.program.operators[number], state, after, &cost, <void*>self):
            return False
        memcpy(state, after, self.nodes.words * sizeof(Word))
        total[0] = min(total[0] + cost, MAX_TOTAL)
        return True

    cdef int follow_script(self, int32_t number) except -1 nogil:
        cdef int32_t variant = self.script[2 * number], repeats = self.script[2 * number + 1]
        cdef Successor step = Successor(0, 0, variant, variant)
        cdef Word* state = self.successor_states
        memcpy(state, state_of(node_at(&self.nodes, number)), self.nodes.words * sizeof(Word))
        for _ in range(repeats):
            self.run_if_it_can(variant, state, &step.cost)
        make_room(&self.nodes, 1)
        return self.admit(number, &step, repeats, state, step.cost, False)

    cdef int32_t repeats_of(self, int32_t number) noexcept:
        return self.move(number).repeats

    cdef inline Move* move(self, int32_t number) noexcept nogil:
        return <Move*>item_at(&self.moves, number)

    cdef int burst(self, int64_t last, int64_t work) except -1 nogil:
        cdef int32_t number
        self.work = 0
        while self.goal == NO_NODE:
            self.drop_stale(&self.opened)
            self.drop_stale(&self.listed)
            if self.opened.size == 0:
                return CUT_SHORT if self.cut else EXHAUSTED
            if self.expansions.size >= last or self.work >= work:
                return RUNNING
            number = self.take()
            self.move(number).closed = True
            self.expand(number)
            (<Expansion*>append_item(&self.expansions))[0] = Expansion(number, self.nodes.items.size)
        return AT_GOAL

    cdef inline void drop_stale(self, Heap* queue) noexcept nogil:
        while queue.size and self.is_stale(queue.entries[0].node):
            pop_entry(queue)

    cdef inline bint is_stale(self, int32_t number) noexcept nogil:
        cdef const Node* node = node_at(&self.nodes, number)
        cdef const Move* move = self.move(number)
        if move.closed or replacement(&self.nodes, node) != NO_NODE:
            return True
        if not self.is_beam or move.layer == GOAL_LAYER:
            return False
        return (move.layer == self.current_layer and self.taken >= self.width) or (
            node.g >= self.ceiling
        )

    cdef inline int32_t take(self) noexcept nogil:
        cdef bint listed = self.listed.size and self.expansions.size % TURNS != TURNS - 1
        cdef int32_t number = pop_entry(&self.listed if listed else &self.opened)
        cdef Move* move = self.move(number)
        if self.is_beam:
            self.taken = self.taken + 1 if move.layer == self.current_layer else 1
            self.current_layer = move.layer
        move.rank = self.taken if self.is_beam else listed
        return number

    cdef int expand(self, int32_t number) except -1 nogil:
        cdef const Node* node = node_at(&self.nodes, number)
        cdef int index, count, targeted = self.program.operator_count * self.program.has_uses
        cdef int32_t room = self.longest_plan - self.move(number).steps
        if passes(&self.program.goal, state_of(node), self.nodes.words, <void*>self):
            self.goal = number
            return 0
        if room <= 0:
            self.cut = True
            return 0
        if self.script != NULL:
            return self.follow_script(number)
        self.estimate(state_of(node))
        count = self.generate(state_of(node), node.operator)
        self.work += count + 1
        make_room(&self.nodes, 2 * count)
        for index in range(count):
            self.wanted[index] = self.shopping.uses[self.successors[index].operator]
        for index in range(targeted):
            self.best[index].node = NO_NODE
        for index in range(count):
            self.try_successor(number, index, self.successor_states + count * self.nodes.words, room)
        for index in range(targeted):
            if self.best[index].node != NO_NODE:
                push_entry(&self.listed, self.best[index])
        return 0

    cdef inline int try_successor(
        self, int32_t parent, int index, Word* scratch, int32_t room
    ) except -1 nogil:
        """Admit a successor, after the one that repeats its step. `scratch` holds two states."""
        cdef const Successor* successor = &self.successors[index]
        cdef const Word* state = self.successor_states + index * self.nodes.words
        cdef const TargetUse* use = self.program.operators[successor.operator].use
        cdef double wanted = self.wanted[index]
        cdef int64_t total = successor.cost
        if use != NULL and successor.variant == successor.operator:
            return 0 if self.is_beam else self.admit(parent, successor, 0, state, 0, False)
        if self.listed_only and not wanted and not (use != NULL and use.assigns_target):
            return 0
        memcpy(scratch, state, self.nodes.words * sizeof(Word))
        cdef int32_t repeats = self.repeat(parent, successor, wanted, room, scratch, &total)
        if repeats > 1:
            self.admit(parent, successor, repeats, scratch, total, True)
        return self.admit(parent, successor, 1, state, successor.cost, repeats == 1 and wanted > 0)

    cdef inline int32_t repeat(
        self, int32_t parent, const Successor* first, double wanted, int32_t room, Word* state,
        int64_t* total,
    ) except -1 nogil:
        """Run a step again on `state`, which has room for a second state after it."""
        cdef const Operator* step = &self.program.operators[first.operator]
        cdef const Word* before = state_of(node_at(&self.nodes, parent))
        cdef const Word* until = step.use.until if step.use != NULL and wanted else NULL
        cdef int words = self.nodes.words, word
        cdef int32_t repeats = 1
        cdef Word* after = state + words
        cdef int64_t cost
        if step.use != NULL:
            self.target = self.table.rows[first.variant]
        while repeats < min(MOST_REPEATS, room):
            if repeats >= wanted and (
                until == NULL or repeats >= MOST_REPEATS_ON_TARGET or differ(state, before, until, words)
            ):
                break
            if not apply_operator(step, state, after, &cost, <void*>self):
                break
            if memcmp(after, state, words * sizeof(Word)) == 0 or total[0] + cost > MAX_TOTAL:
                break
            memcpy(state, after, words * sizeof(Word))
            total[0] += cost
            repeats += 1
        self.work += repeats
        self.steps_tried += repeats
        return repeats

    cdef inline int admit(
        self, int32_t parent, const Successor* step, int32_t repeats, const Word* state,
        int64_t cost, bint listed,
    ) except -1 nogil:
        cdef int64_t h, g = node_at(&self.nodes, parent).g + cost
        cdef int32_t steps = self.move(parent).steps + repeats, number = self.nodes.items.size
        cdef int32_t first
        self.cut |= g > MAX_TOTAL
        if g > MAX_TOTAL or g >= self.ceiling:
            return 0
        cdef Word hashed = hash_of(state, self.nodes.words)
        cdef uint32_t* slot = slot_for(&self.nodes, state, hashed)
        if slot[0] == 0:
            h = self.estimate(state)
        else:
            first = first_in(&self.nodes, slot)
            h = node_at(&self.nodes, first).h
            if h == DEAD_END or not self.may_reopen(first):
                return 0
            if not displace(&self.nodes, node_at(&self.nodes, first), g, steps):
                return 0
        (<Move*>append_item(&self.moves))[0] = Move(repeats, steps, 0, 0, False)
        add_node(&self.nodes, state, parent, step.variant, g, h, steps)
        if slot[0] == 0:
            slot[0] = tag_of(&self.nodes, hashed) | (number + 1)
        if h == DEAD_END:
            return 0
        if self.is_beam:
            return self.open_in_beam(number)
        cdef Entry entry = Entry(h, g, number)
        push_entry(&self.opened, entry)
        if step.variant == step.operator:
            return push_entry(&self.listed, entry) if listed else 0
        cdef Entry* best = &self.best[step.operator]
        if listed or h < node_at(&self.nodes, parent).h:
            if best.node == NO_NODE or precedes(&entry, best):
                best[0] = entry
        return 0

    cdef inline bint may_reopen(self, int32_t number) noexcept nogil:
        if self.is_beam or self.nodes.capped:
            return True
        while node_at(&self.nodes, number).later != NO_NODE:
            number = node_at(&self.nodes, number).later
        return not self.move(number).closed

    cdef inline int open_in_beam(self, int32_t number) except -1 nogil:
        cdef const Node* node = node_at(&self.nodes, number)
        cdef int64_t layer = GOAL_LAYER, score = node.g
        if passes(&self.program.goal, state_of(node), self.nodes.words, <void*>self):
            self.ceiling = node.g
        else:
            layer = max(node_at(&self.nodes, 0).h - node.h, 0) // self.layer_size
            layer = min(max(self.move(node.parent).layer + 1, layer), GOAL_LAYER - 1)
            score += <int64_t>min(self.weight * <double>node.h, <double>MAX_TOTAL)
            score += min(self.detour(state_of(node)), MAX_TOTAL)
        self.move(number).layer = layer
        return push_entry(&self.opened, Entry(layer, score, number))
