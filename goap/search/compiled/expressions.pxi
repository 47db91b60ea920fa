# Evaluates expression trees: the twin of goap.expr.evaluate.
#
# A tree is lowered so that each operator knows whether its operands are WHOLE or REAL.

cdef enum Opcode:
    CONSTANT, CONSTANT_NONE, READ, ASK
    THE_TARGET, ATTRIBUTE, WRITE_ATTRIBUTE, DISTANCE
    NOT, AND, OR, HOLDS, CHOOSE, TO_REAL, TO_MILLIONTHS
    IN, EQUAL, UNEQUAL, LESS, AT_MOST, GREATER, AT_LEAST
    ADD, SUBTRACT, MULTIPLY, DIVIDE, FLOOR_DIVIDE, MODULO, MIN, MAX, HYPOT
    NEGATE, ABSOLUTE, CURVE

cdef enum Outcome:
    FAILED = -1  # A Python exception is set.
    IS_VALUE, IS_NONE, UNDEFINED

cdef union Number:
    int64_t whole
    double real

cdef struct Expression:
    Opcode opcode
    Kind kind  # Of its operands.
    int32_t count
    Expression* args
    Number constant  # For ASK, the index of the callable; for an attribute, that of its column.
    Field field  # For an attribute, that of its set of changes.


cdef inline int evaluate(
    const Expression* term, const Word* state, void* search, Number* out
) except -1 nogil:
    cdef Word code
    if term.opcode == READ:
        code = code_of(&term.field, state)
        if code < term.field.lowest:
            return IS_NONE
        out.whole = <int64_t>(code + term.field.base)
        if term.field.kind == REAL:
            out.real = <double>out.whole / 1e6
        return IS_VALUE
    if term.opcode == CONSTANT:
        out[0] = term.constant
        return IS_VALUE
    if term.opcode >= ADD and term.kind == REAL:
        return calculate_reals(term, state, search, out)
    if term.opcode >= ADD:
        return calculate_wholes(term, state, search, out)
    if term.opcode >= IN:
        return compare(term, state, search, out)
    if term.opcode >= TO_REAL:
        return convert(term, state, search, out)
    if term.opcode >= NOT:
        return branch(term, state, search, out)
    if term.opcode >= THE_TARGET:
        return read_table(term, state, search, out)
    return IS_NONE if term.opcode == CONSTANT_NONE else ask(term, state, search, out)


cdef int ask(
    const Expression* term, const Word* state, void* search, Number* out
) except -1 with gil:
    return (<Run>search).answer(term.constant.whole, state, out)


cdef inline int holds(const Expression* term, const Word* state, void* search) except -1 nogil:
    """Whether a condition is true: neither none nor undefined is."""
    cdef Number value
    return evaluate(term, state, search, &value) == IS_VALUE and value.whole != 0


cdef int branch(
    const Expression* term, const Word* state, void* search, Number* out
) except -1 nogil:
    cdef int index, outcome
    cdef bint true = False
    for index in range(1 if term.opcode == CHOOSE else term.count):
        outcome = evaluate(&term.args[index], state, search, out)
        if outcome == UNDEFINED and term.opcode != HOLDS:
            return UNDEFINED
        true = outcome == IS_VALUE and out.whole != 0
        if true == (term.opcode == OR):
            break
    if term.opcode == CHOOSE:
        return evaluate(&term.args[1 if true else 2], state, search, out)
    out.whole = true != (term.opcode == NOT)
    return IS_VALUE


cdef int convert(
    const Expression* term, const Word* state, void* search, Number* out
) except -1 nogil:
    cdef int outcome = evaluate(term.args, state, search, out)
    if outcome != IS_VALUE:
        return outcome
    if term.opcode == TO_REAL:
        out.real = <double>out.whole
        return IS_VALUE
    out.real = nearest(out.real * 1e6)
    return IS_VALUE if isfinite(out.real) else UNDEFINED


cdef int compare(
    const Expression* term, const Word* state, void* search, Number* out
) except -1 nogil:
    cdef Number left, right
    cdef int index, second, order
    cdef int first = evaluate(term.args, state, search, &left)
    if first == UNDEFINED:
        return UNDEFINED
    for index in range(1, term.count):
        second = evaluate(&term.args[index], state, search, &right)
        if second == UNDEFINED:
            return UNDEFINED
        if first == IS_NONE or second == IS_NONE:
            out.whole = term.opcode <= UNEQUAL and (first == second) != (term.opcode == UNEQUAL)
        else:
            if term.kind == REAL:
                order = (left.real > right.real) - (left.real < right.real)
            else:
                order = (left.whole > right.whole) - (left.whole < right.whole)
            out.whole = satisfies(term.opcode, order)
        if out.whole:
            break
    return IS_VALUE


cdef inline bint satisfies(Opcode comparison, int order) noexcept nogil:
    if comparison == LESS:
        return order < 0
    if comparison == AT_MOST:
        return order <= 0
    if comparison == GREATER:
        return order > 0
    if comparison == AT_LEAST:
        return order >= 0
    return (order == 0) != (comparison == UNEQUAL)


cdef int calculate_wholes(
    const Expression* term, const Word* state, void* search, Number* out
) except -1 nogil:
    return calculate(term, state, search, out, WHOLE)


cdef int calculate_reals(
    const Expression* term, const Word* state, void* search, Number* out
) except -1 nogil:
    return calculate(term, state, search, out, REAL)


cdef inline int calculate(
    const Expression* term, const Word* state, void* search, Number* out, Kind kind
) except -1 nogil:
    """Folds the operands from the left. After a none they are still evaluated, for callables."""
    cdef Number result, operand
    result.whole = operand.whole = 0
    cdef int index, outcome = evaluate(term.args, state, search, &result)
    if outcome == UNDEFINED:
        return UNDEFINED
    cdef bint defined = outcome == IS_VALUE and (kind == WHOLE or isfinite(result.real))
    if term.opcode >= NEGATE:
        defined = defined and combine(term, kind, &result, result)
    else:
        for index in range(1, term.count):
            outcome = evaluate(&term.args[index], state, search, &operand)
            if outcome == UNDEFINED:
                return UNDEFINED
            defined = defined and outcome == IS_VALUE and combine(term, kind, &result, operand)
    out[0] = result
    return IS_VALUE if defined else UNDEFINED


cdef int cost_of(
    const Expression* term, const Word* state, void* search, int64_t least, int64_t* units
) except -1 nogil:
    """Whether a REAL term gives a cost; if so, its millionths are left in `units`."""
    cdef Number cost
    if evaluate(term, state, search, &cost) != IS_VALUE or not isfinite(cost.real * 1e6):
        return False
    if cost.real > MAX_FLOAT:
        return False
    units[0] = max(<int64_t>nearest(max(cost.real, 0) * 1e6), least)
    return True


cdef bint stored(const Field* field, Number value, Word* code) noexcept nogil:
    """Whether a field can hold a value of its kind, once that is clamped and rounded."""
    cdef int64_t low = <int64_t>(field.lowest + field.base)
    cdef int64_t high = <int64_t>(field.top + field.base)
    cdef int64_t raw = value.whole
    if field.kind == REAL:
        if not isfinite(value.real):
            return False
        raw = <int64_t>nearest(min(max(value.real, -2 * MAX_FLOAT), 2 * MAX_FLOAT) * 1e6)
    if (raw < low and not field.clamps_below) or (raw > high and not field.clamps_above):
        return False
    code[0] = <Word>min(max(raw, low), high) - field.base
    return True
