# Chooses the candidates that a search tries: the twin of goap.search.reference.candidates, and of
# TargetSpace in goap.search.reference.forward.

cdef int64_t FIRST_BATCH = contract.FIRST_BATCH, BATCH_GROWTH = contract.BATCH_GROWTH


@cython.final
cdef class Candidates:
    """One search's table and offers, which all its runs share. It is the search's `ChangeSets`."""

    cdef Table table
    cdef Arena arena
    cdef list offered  # By operator, its rows. None once they are bound.
    cdef size_t most_successors

    def __cinit__(self, Program program not None, data):
        cdef Table* table = &self.table
        cdef size_t first_batches = 0, longest = 0
        source, task = data.table, program.task
        self.arena = Arena()
        table.count, table.operator_count = len(source.points), program.operator_count
        table.is_measured, table.distance_column = source.candidates.distances is not None, -1
        table.changes.depth = max(table.count - 1, 1).bit_length()
        table.changes.branches.stride = sizeof(Branch)
        self.copy_points([source.candidates.position, *source.points])
        columns = program.lowering.columns
        table.columns = <Number**>self.arena.take(len(columns), sizeof(Number*))
        for number, read in columns.values():
            table.columns[number] = self.copy_column(source.raw_column(read), kind_of(read.type))
            if read.attribute == "distance":
                table.distance_column = number
        self.offered = [None] * program.operator_count
        for operator in task.enabled if program.has_uses else ():
            if operator in task.uses:
                self.offered[operator] = rows = source.offered(task.uses[operator].action)
                first_batches += FIRST_BATCH + program.constant_count + program.pointer_count + 2
                longest = max(longest, <size_t>len(rows))
        self.most_successors = max(first_batches, longest) + 2

    def __dealloc__(self):
        free_change_sets(&self.table.changes)

    def look_up(self, int64_t number, int32_t row, bint is_float):
        cdef Number value
        if not 0 <= number <= self.table.changes.branches.size:
            raise IndexError(number)
        if not changed_value(&self.table.changes, number, row, &value):
            return None
        if is_float:
            return value.real
        return value.whole

    def find(self, dict changes, bint is_float):
        number = find_set(&self.table.changes, changes, self.table.changes.depth, is_float)
        return None if number < 0 else number

    cdef int copy_points(self, list points) except -1:
        cdef Point* out = <Point*>self.arena.take(len(points), sizeof(Point))
        cdef tuple point
        self.table.points = out + 1
        for point in points:
            if point is None:
                out.x = NAN
            else:
                out[0] = Point(point[0], point[1], point[2] if len(point) > 2 else 0.0)
            out += 1
        return 0

    cdef Number* copy_column(self, list cells, Kind kind) except NULL:
        cdef Number* column = <Number*>self.arena.take(len(cells), sizeof(Number))
        cdef Py_ssize_t row
        for row, cell in enumerate(cells):
            if cell is None:
                column[row].whole = MISSING
            elif kind == REAL:
                column[row].real = <double>cell + 0.0
            else:
                column[row].whole = cell
        return column

    cdef int bind(self, Run run, const Word* root) except -1:
        """Filter each operator's candidates in the start state, unless that has been done."""
        cdef Table* table = &self.table
        cdef int32_t variants = table.operator_count
        if self.offered is None:
            return 0
        total = variants + sum([len(rows) for rows in self.offered if rows])
        table.offers = <Offers*>self.arena.take(table.operator_count, sizeof(Offers))
        table.rows = <int32_t*>self.arena.take(total, sizeof(int32_t))
        table.fixed_costs = <double*>self.arena.take(total, sizeof(double))
        table.least_distances = <double*>self.arena.take(total, sizeof(double))
        for index, rows in enumerate(self.offered):
            table.offers[index].first = variants
            if rows is not None:
                variants += self.bind_operator(run, root, index, rows)
        self.offered = None
        return 0

    cdef int bind_operator(self, Run run, const Word* root, int32_t operator, list rows) except -1:
        cdef Table* table = &self.table
        cdef Offers* offers = &table.offers[operator]
        cdef const TargetUse* use = run.program.operators[operator].use
        cdef void* search = <void*>run
        cdef Number cost
        cdef int scanning
        offers.variants = <int32_t*>self.arena.take(table.count, sizeof(int32_t))
        offers.detours = <int64_t*>self.arena.take(table.count + 1, sizeof(int64_t))
        offers.least_fixed_cost = INFINITY
        for scanning in range(1, -use.is_walk, -1):  # Only a walk has rows that are not scanned.
            for row in rows:
                run.target = row
                if offers.variants[run.target] or not holds(&use.filter, root, search):
                    continue
                if scanning and not holds(&use.scan_filter, root, search):
                    continue
                if evaluate(&use.fixed_cost, root, search, &cost) == IS_VALUE:
                    offers.variants[run.target] = offers.first + offers.count
                    table.rows[offers.first + offers.count] = run.target
                    table.fixed_costs[offers.first + offers.count] = cost.real
                    offers.least_fixed_cost = min(offers.least_fixed_cost, cost.real)
                    offers.count += 1
                    offers.scanned += scanning
        note_distances(table, offers)
        return offers.count


cdef void note_distances(Table* table, const Offers* offers) noexcept:
    cdef double least = INFINITY
    cdef const Point* point
    cdef int32_t variant
    for variant in range(offers.first + offers.count - 1, offers.first - 1, -1):
        point = &table.points[table.rows[variant]]
        least = min(least, -INFINITY if isnan(point.x) else straight_line(&table.points[AGENT], point))
        table.least_distances[variant] = least


cdef inline double distance_to_beat(
    const Table* table, const Offers* offers, double rate, int32_t origin, int64_t key
) noexcept nogil:
    """A distance from the start at and beyond which no candidate has a lower key than this.

    Candidates come nearest to the start first, so by the triangle inequality a scan can stop there.
    """
    if key <= to_key(offers.least_fixed_cost):
        return -INFINITY
    if rate == 0:
        return INFINITY
    cdef double room = <double>key / 1e6 - offers.least_fixed_cost + 1e-5
    return (straight_line(&table.points[AGENT], &table.points[origin]) + room / rate) * (1 + 1e-9)


cdef inline int32_t operator_of(const Table* table, int32_t variant) noexcept nogil:
    cdef int32_t found = table.operator_count - 1
    if variant <= found:
        return variant
    while table.offers[found].first > variant:
        found -= 1
    return found


cdef inline int64_t key_of(
    const Table* table, int32_t variant, double rate, int32_t origin
) noexcept nogil:
    cdef const Point* point = &table.points[table.rows[variant]]
    cdef double key = table.fixed_costs[variant]
    if rate != 0 and not isnan(point.x):
        key += rate * straight_line(&table.points[origin], point)
    return to_key(key)


cdef inline int64_t to_key(double cost) noexcept nogil:
    return <int64_t>(min(max(cost, -MAX_FLOAT), MAX_FLOAT) * 1e6)


cdef inline int32_t travel_origin(const Word* state, void* search) except -3 nogil:
    return locate((<Run>search).program.travel_origin, state, search)


cdef int64_t detour_of(int32_t rule, int32_t origin, void* search) noexcept nogil:
    cdef Table* table = (<Run>search).table
    if rule >= table.operator_count or table.offers[rule].variants == NULL:
        return 0
    cdef const Operator* source = &(<Run>search).program.operators[rule]
    cdef Offers* offers = &table.offers[rule]
    cdef bint travels = source.use.is_site and not table.is_measured
    cdef double rate = (<Run>search).program.travel_rate if travels else 0
    cdef int64_t* known = &offers.detours[origin + 1 if travels else 0]
    cdef int32_t variant = offers.variants[origin] if origin != AGENT else 0
    cdef int64_t key, least = DEAD_END
    cdef double too_far = INFINITY
    if known[0]:
        return known[0] - 1
    if variant and table.fixed_costs[variant] == offers.least_fixed_cost:
        least = key_of(table, variant, 0, origin)
    else:
        for variant in range(offers.first, offers.first + offers.count):
            if table.least_distances[variant] >= too_far:
                break
            if (key := key_of(table, variant, rate, origin)) < least:
                least, too_far = key, distance_to_beat(table, offers, rate, origin, key)
    known[0] = 1 + (DEAD_END if least == DEAD_END else max(least - source.least_cost, 0))
    return known[0] - 1


cdef inline int apply_operator(
    const Operator* operator, const Word* state, Word* after, int64_t* cost, void* search
) except -1 nogil:
    """Whether the operator can run. If so, its next state and its cost are filled in."""
    cdef int words = (<Run>search).nodes.words, word
    cost[0] = operator.least_cost
    for word in range(words):
        after[word] = state[word] & operator.kept[word] | operator.constants[word]
    if not finish(operator, state, words, search, (<Run>search).program.min_cost, after, cost):
        return False
    if (<Run>search).program.frozen != NULL:
        restore_fields((<Run>search).program.frozen, state, after, words)
    return True


cdef int generate_variants(const Word* state, int32_t previous, void* search) except -1 nogil:
    """Make the successors of a state in a task with targets; its continuations come last."""
    cdef const Operator* operators = (<Run>search).program.operators
    cdef int words = (<Run>search).nodes.words, block, count = 0, waiting = 0
    cdef Word mark = state[words - 1], remaining
    cdef int32_t index, last = operator_of((<Run>search).table, previous)
    cdef const TargetUse* use = operators[last].use if last >= 0 else NULL
    cdef bint after_walk = use != NULL and use.is_walk
    if mark:
        count = add_batch(state, <int32_t>(mark & 0xFFFFFFFFU), mark >> 32, 0, &waiting, search)
    else:
        sift(&(<Run>search).program.sieve, state, (<Run>search).applicable)
    for block in range(0 if mark else (<Run>search).program.sieve.set_words):
        remaining = (<Run>search).applicable[block]
        while remaining:
            index = block * 64 + lowest_bit(remaining)
            remaining &= remaining - 1
            use = operators[index].use
            if use == NULL:
                count += add_step(state, index, index, count, search)
            elif not (after_walk and use.is_walk) and passes(&use.precheck, state, words, search):
                count = add_batch(state, index, 0, count, &waiting, search)
    if (<Run>search).program.ties_at_floor:
        (<Run>search).order_ties(state, count)
    return add_continuations(state, (mark >> 32) + 1, count, waiting, search)


cdef inline int add_step(
    const Word* state, int32_t operator, int32_t variant, int count, void* search
) except -1 nogil:
    """Whether a step can run. If so, it becomes the successor after the first `count`."""
    cdef int words = (<Run>search).nodes.words
    cdef Successor* successor = &(<Run>search).successors[count]
    cdef Word* after = (<Run>search).successor_states + count * words
    (<Run>search).target = AGENT if variant == operator else (<Run>search).table.rows[variant]
    if not apply_operator(
        &(<Run>search).program.operators[operator], state, after, &successor.cost, search
    ):
        return False
    after[words - 1] = 0
    successor.operator, successor.variant = operator, variant
    successor.hashed = hash_of(after, words)
    return True


cdef int add_batch(
    const Word* state, int32_t operator, int level, int count, int* waiting, void* search
) except -1 nogil:
    """Add the steps of one batch, and return the new count.

    If candidates are left, a continuation is noted at the far end of the successors.
    """
    cdef const Table* table = (<Run>search).table
    cdef const Offers* offers = &table.offers[operator]
    cdef const TargetUse* use = (<Run>search).program.operators[operator].use
    cdef int64_t row, end = FIRST_BATCH
    cdef int32_t at
    if use.pin.mask:
        row = <int64_t>code_of(&use.pin, state) - 1
        if 0 <= row < table.count and offers.variants[row]:
            count += add_step(state, operator, offers.variants[row], count, search)
        return count
    for _ in range(level):
        end *= BATCH_GROWTH
    cdef int32_t size = rank_candidates(state, operator, end + 1, search)
    cdef Entry* ranked = (<Run>search).ranking.entries
    if size > end:
        waiting[0] += 1
        (<Run>search).successors[(<Run>search).capacity - waiting[0]] = Successor(
            0, -ranked[end].first, operator, operator
        )
        size = end
    for at in range(end // BATCH_GROWTH if level else 0, size):
        count += add_step(state, operator, -ranked[at].node, count, search)
    return count if level else add_named(state, operator, size, count, search)


cdef int add_named(
    const Word* state, int32_t operator, int32_t size, int count, void* search
) except -1 nogil:
    """Add the candidates that a constant or a fact names, unless they are among those ranked."""
    cdef const Table* table = (<Run>search).table
    cdef Heap* tried = &(<Run>search).ranking
    cdef int32_t index, at, variant, constants = (<Run>search).program.constant_count
    cdef int64_t row
    for index in range(constants + (<Run>search).program.pointer_count):
        row = index
        if index >= constants:
            row = <int64_t>code_of(&(<Run>search).program.pointers[index - constants], state) - 1
        variant = table.offers[operator].variants[row] if 0 <= row < table.count else 0
        for at in range(size if variant else 0):
            if -tried.entries[at].node == variant:
                break
        else:
            if variant:
                reserve_entries(tried, size + 1)
                tried.entries[size].node = -variant
                size += 1
                count += add_step(state, operator, variant, count, search)
    return count


cdef int32_t rank_candidates(
    const Word* state, int32_t operator, int64_t most, void* search
) except -1 nogil:
    """Leave the best candidates in the run's `ranking`, in order, and return how many there are.

    Keys and variants are negated, so that the first entry of the heap is the worst so far.
    """
    cdef const Table* table = (<Run>search).table
    cdef const Offers* offers = &table.offers[operator]
    cdef const TargetUse* use = (<Run>search).program.operators[operator].use
    cdef Heap* heap = &(<Run>search).ranking
    cdef int32_t variant, size, origin = locate(&use.origin, state, search)
    cdef int64_t key, worst = INT64_MAX
    cdef double too_far = INFINITY
    cdef Entry first
    heap.size = 0
    for variant in range(offers.first, offers.first + offers.scanned):
        if table.least_distances[variant] >= too_far:
            break
        if (key := key_of(table, variant, use.rate, origin)) >= worst:
            continue
        (<Run>search).target = table.rows[variant]
        if not holds(&use.selection, state, search):
            continue
        if heap.size == most:
            pop_entry(heap)
        push_entry(heap, Entry(-key, 0, -variant))
        if heap.size == most:
            worst = -heap.entries[0].first
            too_far = distance_to_beat(table, offers, use.rate, origin, worst)
    size = heap.size
    while heap.size:
        first = heap.entries[0]
        pop_entry(heap)
        heap.entries[heap.size] = first
    (<Run>search).work = (<Run>search).work + (offers.scanned >> 4)
    return size


cdef int add_continuations(
    const Word* state, Word level, int count, int waiting, void* search
) except -1 nogil:
    cdef int words = (<Run>search).nodes.words, index
    cdef Successor* successors = (<Run>search).successors
    cdef Word* marked
    for index in range(waiting):
        successors[count] = successors[(<Run>search).capacity - 1 - index]
        marked = (<Run>search).successor_states + count * words
        memcpy(marked, state, words * sizeof(Word))
        marked[words - 1] = level << 32 | successors[count].operator
        successors[count].hashed = hash_of(marked, words)
        count += 1
    return count
