# Reads targets, attributes and distances: the twin of that part of goap.search.reference.packed.

cdef enum:
    AGENT = -1

cdef int64_t MISSING = INT64_MIN  # In a column of either kind. As a double it is -0.0.

cdef struct Point:
    double x  # NaN if the target has no position.
    double y
    double z

cdef struct Offers:
    # One operator's candidates that passed its filter. They are the variants from `first` on.
    int32_t first
    int32_t count
    int32_t scanned  # So many of them also passed the scan filter.
    int32_t* variants  # By row, or 0.
    double least_fixed_cost
    int64_t* detours  # By the row at which the agent is, plus one: the detour plus one, or 0.

cdef struct Table:
    int32_t count
    Point* points  # By row, from AGENT on.
    Number** columns
    int32_t distance_column  # Or -1.
    bint is_measured  # The game measures the distances.
    ChangeSets changes
    int32_t operator_count
    Offers* offers  # By operator.
    int32_t* rows  # By variant.
    double* fixed_costs
    double* least_distances  # From the start to this or any later variant of the same operator.


cdef inline double straight_line(const Point* start, const Point* end) noexcept nogil:
    cdef double x = start.x - end.x, y = start.y - end.y, z = start.z - end.z
    return sqrt(x * x + y * y + z * z)


cdef inline int32_t agent_row(const Word* state, void* search) noexcept nogil:
    return <int32_t>code_of(&(<Run>search).program.location, state) - 1


cdef int32_t locate(const Expression* name, const Word* state, void* search) except -3 nogil:
    """The row at which the named target is, or the agent's; -2 if the name is undefined."""
    cdef const Table* table = (<Run>search).table
    cdef Number row
    cdef int outcome = evaluate(name, state, search, &row)
    if outcome == IS_VALUE and 0 <= row.whole < table.count and not isnan(table.points[row.whole].x):
        return row.whole
    return -2 if outcome == UNDEFINED else agent_row(state, search)


cdef int read_table(
    const Expression* term, const Word* state, void* search, Number* out
) except -1 nogil:
    if term.opcode == THE_TARGET:
        out.whole = (<Run>search).target
        return IS_VALUE
    if term.opcode == ATTRIBUTE:
        return read_attribute(term, state, search, out)
    if term.opcode == WRITE_ATTRIBUTE:
        return write_attribute(term, state, search, out)
    cdef const Table* table = (<Run>search).table
    cdef int32_t start = locate(&term.args[0], state, search)
    cdef int32_t end = start if start < AGENT else locate(&term.args[1], state, search)
    if end < AGENT:
        return UNDEFINED
    if table.is_measured:
        return measure(start, end, search, out)
    out.real = straight_line(&table.points[start], &table.points[end])
    return IS_VALUE


cdef int measure(int32_t start, int32_t end, void* search, Number* out) except -1 with gil:
    try:
        out.real = (<Run>search).data.table.distance(start, end)
    except values.UndefinedError:
        return UNDEFINED
    return IS_VALUE


cdef inline int read_attribute(
    const Expression* term, const Word* state, void* search, Number* out
) except -1 nogil:
    cdef const Table* table = (<Run>search).table
    cdef Number name
    name.whole = (<Run>search).target
    if term.args.opcode != THE_TARGET and evaluate(term.args, state, search, &name) != IS_VALUE:
        return UNDEFINED
    if not 0 <= name.whole < table.count:
        return UNDEFINED
    if changed_value(&table.changes, code_of(&term.field, state), name.whole, out):
        return IS_VALUE
    out[0] = table.columns[term.constant.whole][name.whole]
    if out.whole != MISSING:
        return IS_VALUE
    if term.constant.whole != table.distance_column or isnan(table.points[name.whole].x):
        return UNDEFINED
    out.real = straight_line(&table.points[agent_row(state, search)], &table.points[name.whole])
    return IS_VALUE


cdef int write_attribute(
    const Expression* term, const Word* state, void* search, Number* out
) except -1 nogil:
    """Leave in `out` the number of the set of changes in which the target has its new value."""
    cdef Table* table = (<Run>search).table
    cdef int32_t row = (<Run>search).target
    cdef Number value
    if evaluate(term.args, state, search, &value) != IS_VALUE:
        return UNDEFINED
    if term.kind == REAL:
        value.real = nearest(value.real * 1e6) / 1e6 + 0.0
        if not fabs(value.real) <= MAX_FLOAT:
            return UNDEFINED
    cdef bint is_original = value.whole == table.columns[term.constant.whole][row].whole
    out.whole = with_value(
        &table.changes, code_of(&term.field, state), table.changes.depth, row,
        NULL if is_original else &value,
    )
    return IS_VALUE
