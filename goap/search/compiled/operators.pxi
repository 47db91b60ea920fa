# Guards and operators on a packed state: the twin of goap.search.reference.forward.

cdef struct Guard:
    Word* mask
    Word* bits
    int32_t range_count
    int32_t term_count
    Range* ranges
    Expression* terms

cdef struct Step:
    int32_t word
    int32_t shift
    Word mask
    Word lowest
    Word top
    Word stride
    bint rises
    bint clamped

cdef struct Result:
    Field field
    Expression value

cdef struct TargetUse:
    # The twin of goap.compiler.target_use.TargetUse.
    Guard precheck
    Expression filter
    Expression scan_filter
    Expression selection
    Expression fixed_cost
    Expression origin
    Field pin  # Its mask is 0 if there is no pin.
    double rate
    bint is_site
    bint is_walk
    bint assigns_target
    Word* until  # Or NULL.

cdef struct Operator:
    Word* kept
    Word* constants
    int64_t least_cost
    double cost_before_floor
    bint plain  # Once it has passed the sieve, bits do all of it.
    int32_t step_count
    int32_t result_count
    Step* steps
    Result* results
    Expression* cost
    TargetUse* use  # NULL unless it takes a target.
    Guard guard


cdef inline int passes(
    const Guard* guard, const Word* state, int words, void* search
) except -1 nogil:
    cdef int index
    for index in range(words):
        if state[index] & guard.mask[index] != guard.bits[index]:
            return False
    for index in range(guard.range_count):
        if not in_range(&guard.ranges[index], state):
            return False
    for index in range(guard.term_count):
        if not holds(&guard.terms[index], state, search):
            return False
    return True


cdef int finish(
    const Operator* operator, const Word* state, int words, void* search, int64_t min_cost,
    Word* successor, int64_t* cost,
) except -1 nogil:
    """Whether the operator can run. If so, it fills in its computed fields and its cost."""
    cdef int index, outcome
    cdef Word code
    cdef Number value
    cdef const Step* step
    cdef const Result* result
    if not passes(&operator.guard, state, words, search):
        return False
    for index in range(operator.step_count):
        step = &operator.steps[index]
        code = state[step.word] >> step.shift & step.mask
        if code < step.lowest:
            return False
        if step.stride <= (step.top - code if step.rises else code - step.lowest):
            code = code + step.stride if step.rises else code - step.stride
        elif step.clamped:
            code = step.top if step.rises else step.lowest
        else:
            return False
        successor[step.word] |= code << step.shift
    if operator.cost != NULL and not cost_of(operator.cost, state, search, min_cost, cost):
        return False
    for index in range(operator.result_count):
        result = &operator.results[index]
        outcome = evaluate(&result.value, state, search, &value)
        if outcome == IS_NONE and result.field.lowest:
            continue
        if outcome != IS_VALUE or not stored(&result.field, value, &code):
            return False
        successor[result.field.word] |= code << result.field.shift
    return True


cdef inline void restore_fields(
    const Word* fields, const Word* state, Word* successor, int words
) noexcept nogil:
    cdef int word
    for word in range(words):
        successor[word] = successor[word] & ~fields[word] | state[word] & fields[word]


cdef Word* words_of(Lowering lowering, packed) except NULL:
    cdef int count = lowering.task.layout.words
    cdef Word* words = <Word*>lowering.arena.take(count, sizeof(Word))
    split_words(packed, words, count)
    return words


cdef int build_guard(Guard* guard, Lowering lowering, source) except -1:
    cdef int index
    guard.mask, guard.bits = words_of(lowering, source.mask), words_of(lowering, source.bits)
    guard.range_count, guard.term_count = len(source.ranges), len(source.terms)
    guard.ranges = <Range*>lowering.arena.take(guard.range_count, sizeof(Range))
    guard.terms = <Expression*>lowering.arena.take(guard.term_count, sizeof(Expression))
    for index in range(guard.range_count):
        guard.ranges[index] = range_of(source.ranges[index])
    for index in range(guard.term_count):
        lowering.lower(source.terms[index], WHOLE, &guard.terms[index])
    return 0


cdef TargetUse* build_use(Lowering lowering, source) except NULL:
    cdef TargetUse* use = <TargetUse*>lowering.arena.take(1, sizeof(TargetUse))
    build_guard(&use.precheck, lowering, source.precheck)
    lowering.lower(source.filter, WHOLE, &use.filter)
    lowering.lower(source.scan_filter, WHOLE, &use.scan_filter)
    lowering.lower(source.selection, WHOLE, &use.selection)
    lowering.lower(source.fixed_cost, REAL, &use.fixed_cost)
    lowering.lower(source.origin, WHOLE, &use.origin)
    use.pin = optional_field(lowering.task, source.pin and source.pin.ref)
    use.rate, use.is_site, use.is_walk = source.rate, source.is_site, source.is_walk
    use.assigns_target = source.assigns_target
    if source.until:
        use.until = words_of(lowering, source.until)
    return use


cdef int build_operator(Operator* operator, Lowering lowering, source, bint sifted) except -1:
    cdef int index
    cdef Step* step
    cdef Result* result
    operator.kept = words_of(lowering, ~source.erased)
    operator.constants = words_of(lowering, source.constants)
    operator.least_cost = source.least_cost
    operator.plain = sifted and source.plain
    build_guard(&operator.guard, lowering, source.guard)
    if source.cost is not None:
        operator.cost = lowering.expression(source.cost, REAL)
    operator.step_count, operator.result_count = len(source.steps), len(source.results)
    operator.steps = <Step*>lowering.arena.take(operator.step_count, sizeof(Step))
    operator.results = <Result*>lowering.arena.take(operator.result_count, sizeof(Result))
    for index, given in enumerate(source.steps):
        step = &operator.steps[index]
        step.word, step.shift = divmod(given.shift, 64)
        step.mask, step.lowest, step.top = given.mask, given.lowest, given.top
        step.stride, step.rises, step.clamped = abs(given.delta), given.delta > 0, given.clamped
    for index, (variable, term) in enumerate(source.results):
        result = &operator.results[index]
        result.field = field_of(variable, lowering.task.layout)
        lowering.lower(term, result.field.kind, &result.value)
    return 0
