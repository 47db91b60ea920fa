# Evaluates expression trees: the twin of goap.model.evaluation.
#
# A tree is lowered so that each operator knows whether its operands are WHOLE or REAL.

cdef enum Opcode:
    CONSTANT, CONSTANT_NONE, READ, ASK
    NOT, AND, OR, HOLDS, CHOOSE, TO_REAL, TO_MILLIONTHS
    IN, EQUAL, UNEQUAL, LESS, AT_MOST, GREATER, AT_LEAST
    ADD, SUBTRACT, MULTIPLY, DIVIDE, FLOOR_DIVIDE, MODULO, NEGATE, ABSOLUTE, MIN, MAX
    HYPOT, CURVE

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
    Number constant  # For ASK, the index of the callable.
    Field field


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
    if term.opcode >= ADD:
        return calculate(term, state, search, out)
    if term.opcode >= IN:
        return compare(term, state, search, out)
    if term.opcode >= TO_REAL:
        return convert(term, state, search, out)
    if term.opcode >= NOT:
        return branch(term, state, search, out)
    return IS_NONE if term.opcode == CONSTANT_NONE else ask(term, state, search, out)


cdef int ask(
    const Expression* term, const Word* state, void* search, Number* out
) except -1 with gil:
    return (<AStar>search).answer(term.constant.whole, state, out)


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


cdef int calculate(
    const Expression* term, const Word* state, void* search, Number* out
) except -1 nogil:
    cdef Number operand
    cdef int index, outcome
    cdef bint defined = True
    for index in range(1 if term.opcode == CURVE else term.count):
        outcome = evaluate(&term.args[index], state, search, &operand)
        if outcome == UNDEFINED:
            return UNDEFINED
        if outcome == IS_NONE or (term.kind == REAL and not isfinite(operand.real)):
            defined = False  # The remaining operands are still evaluated: they may ask callables.
        elif index == 0:
            out[0] = operand
        if defined and (index > 0 or term.opcode in (NEGATE, ABSOLUTE, CURVE)):
            if term.kind == REAL:
                defined = combine_reals(term, &out.real, operand.real) and isfinite(out.real)
            else:
                defined = combine_wholes(term.opcode, &out.whole, operand.whole)
    return IS_VALUE if defined else UNDEFINED


cdef inline bint combine_wholes(Opcode opcode, int64_t* result, int64_t right) noexcept nogil:
    """False on overflow or division by zero. Ints are within ±INT64_MAX, so negation is safe."""
    cdef int64_t left = result[0]
    cdef bint round_down
    if opcode == ADD or opcode == SUBTRACT:
        right = right if opcode == ADD else -right
        if (left > INT64_MAX - right) if right > 0 else (left < -INT64_MAX - right):
            return False
        result[0] = left + right
    elif opcode == MULTIPLY:
        if right != 0 and magnitude(left) > INT64_MAX // magnitude(right):
            return False
        result[0] = left * right
    elif opcode == FLOOR_DIVIDE or opcode == MODULO:
        if right == 0:
            return False
        round_down = left % right != 0 and (left < 0) != (right < 0)
        if opcode == MODULO:
            result[0] = left % right + round_down * right
        else:
            result[0] = left // right - round_down
    elif opcode == NEGATE:
        result[0] = -left
    elif opcode == ABSOLUTE:
        result[0] = magnitude(left)
    else:
        result[0] = min(left, right) if opcode == MIN else max(left, right)
    return True


cdef inline int64_t magnitude(int64_t number) noexcept nogil:
    return -number if number < 0 else number


cdef inline bint combine_reals(const Expression* term, double* result, double right) noexcept nogil:
    cdef double left = result[0]
    cdef Opcode opcode = term.opcode
    if opcode == ADD:
        result[0] = left + right
    elif opcode == SUBTRACT:
        result[0] = left - right
    elif opcode == MULTIPLY:
        result[0] = left * right
    elif opcode in (DIVIDE, FLOOR_DIVIDE, MODULO):
        if right == 0:
            return False
        result[0] = left / right if opcode == DIVIDE else floored(opcode, left, right)
    elif opcode == NEGATE:
        result[0] = -left
    elif opcode == ABSOLUTE:
        result[0] = fabs(left)
    elif opcode == HYPOT:
        result[0] = sqrt(left * left + right * right)
    elif opcode == CURVE:
        result[0] = along_curve(left, term.args + 1, term.count // 2)
    else:
        result[0] = min(left, right) if opcode == MIN else max(left, right)
    return True


cdef double floored(Opcode opcode, double left, double right) noexcept nogil:
    """Python's `%` or `//`: the remainder takes the divisor's sign, and the two agree."""
    cdef double remainder = fmod(left, right)
    cdef double quotient = (left - remainder) / right
    if remainder != 0 and (remainder < 0) != (right < 0):
        remainder += right
        quotient -= 1
    if opcode == MODULO:
        return remainder
    return floor(quotient) + (quotient - floor(quotient) > 0.5)


cdef double along_curve(double x, const Expression* points, int count) noexcept nogil:
    cdef int right = 0
    while right < count and points[2 * right].constant.real <= x:
        right += 1
    if right == 0 or right == count:
        return points[1 if right == 0 else 2 * count - 1].constant.real
    points += 2 * (right - 1)
    cdef double x0 = points[0].constant.real, y0 = points[1].constant.real
    return y0 + (x - x0) / (points[2].constant.real - x0) * (points[3].constant.real - y0)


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
