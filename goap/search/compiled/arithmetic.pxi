# The arithmetic operators. Each says whether its result is defined.


cdef inline bint combine(
    const Expression* term, Kind kind, Number* result, Number right
) noexcept nogil:
    if kind == WHOLE:
        return combine_wholes(term.opcode, &result.whole, right.whole)
    return (
        isfinite(right.real) and combine_reals(term, &result.real, right.real)
        and isfinite(result.real)
    )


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
