# Turns the model's terms into Expression trees.

cdef dict OPCODES = {
    "not": NOT, "and": AND, "or": OR, "holds": HOLDS, "if": CHOOSE, "in": IN,
    "==": EQUAL, "!=": UNEQUAL, "<": LESS, "<=": AT_MOST, ">": GREATER, ">=": AT_LEAST,
    "+": ADD, "-": SUBTRACT, "*": MULTIPLY, "/": DIVIDE, "//": FLOOR_DIVIDE, "%": MODULO,
    "neg": NEGATE, "abs": ABSOLUTE, "min": MIN, "max": MAX, "hypot": HYPOT, "curve": CURVE,
}


@cython.final
cdef class Lowering:
    """Lowers one task's terms into one arena, and lists the callables and columns they read."""

    cdef Arena arena
    cdef object task
    cdef list callbacks
    cdef dict columns  # From (attribute, type) to the column's number and a term that reads it.

    def __cinit__(self, task):
        self.arena = Arena()
        self.task = task
        self.callbacks = []
        self.columns = {}

    cdef Expression* expression(self, term, Kind kind) except NULL:
        cdef Expression* out = <Expression*>self.arena.take(1, sizeof(Expression))
        self.lower(term, kind, out)
        return out

    cdef int lower(self, term, Kind kind, Expression* out) except -1:
        """Fill `out` with `term`, converted to `kind` if it is an int where a REAL is needed."""
        if isinstance(term, terms.Const):
            out.opcode = CONSTANT_NONE if term.value is None else CONSTANT
            if term.value is not None:
                out.constant = number_of(term.value, term.type, kind, self.task.analysis.names)
        elif kind == REAL and kind_of(term.type) == WHOLE:
            self.lower(term, WHOLE, self.operands(out, TO_REAL, WHOLE, 1))
        elif isinstance(term, terms.Ref):
            out.opcode = READ
            out.field = field_of(self.task.analysis.variable(term), self.task.layout)
        elif isinstance(term, terms.TargetRead):
            self.target_read(term, out)
        elif isinstance(term, terms.Callback):
            out.opcode = ASK
            out.constant.whole = len(self.callbacks)
            self.callbacks.append(term)
        elif term.operator == "clamp":
            raised = terms.Op("max", term.args[:2], type=term.type)
            self.lower(terms.Op("min", (raised, term.args[2]), type=term.type), kind, out)
        else:
            self.operation(term, out)
        return 0

    cdef int target_read(self, term, Expression* out) except -1:
        cdef Expression* args
        read = term.ends[0] if isinstance(term, hidden.AttributeWrite) else term
        if hidden.is_the_target(term):
            out.opcode = THE_TARGET
        elif not term.attribute:
            args = self.operands(out, DISTANCE, REAL, 2)
            for index, end in enumerate(term.ends or (hidden.NO_TARGET, hidden.THE_TARGET)):
                self.lower(end, WHOLE, &args[index])
        elif read is term:
            args = self.operands(out, ATTRIBUTE, kind_of(read.type), 1)
            self.lower(term.ends[0] if term.ends else hidden.THE_TARGET, WHOLE, args)
        else:
            args = self.operands(out, WRITE_ATTRIBUTE, kind_of(read.type), 1)
            self.lower(term.ends[1], out.kind, args)
        if term.attribute:
            column = self.columns.setdefault((read.attribute, read.type), (len(self.columns), read))
            out.constant.whole = column[0]
            changes = self.task.analysis.lifted.changes.get(read.attribute)
            out.field = optional_field(self.task, changes)
        return 0

    cdef int operation(self, term, Expression* out) except -1:
        cdef Opcode opcode = OPCODES[term.operator]
        cdef bint compares = IN <= opcode < ADD
        cdef Kind kind = kind_of(term.type)
        cdef int index
        for arg in term.args if compares else ():
            kind = max(kind, kind_of(arg.type))
        cdef Expression* args = self.operands(out, opcode, kind, len(term.args))
        for index, arg in enumerate(term.args):
            if compares and kind == REAL:
                self.in_millionths(arg, &args[index])
            else:
                self.lower(arg, WHOLE if opcode == CHOOSE and index == 0 else kind, &args[index])
        return 0

    cdef int in_millionths(self, term, Expression* out) except -1:
        self.lower(term, REAL, self.operands(out, TO_MILLIONTHS, REAL, 1))
        if out.args.opcode == CONSTANT and evaluate(out, NULL, NULL, &out.constant) == IS_VALUE:
            out.opcode = CONSTANT
        return 0

    cdef Expression* operands(
        self, Expression* out, Opcode opcode, Kind kind, int count
    ) except NULL:
        out.opcode, out.kind, out.count = opcode, kind, count
        out.args = <Expression*>self.arena.take(count, sizeof(Expression))
        return out.args


cdef Number number_of(value, type_, Kind kind, names) except *:
    cdef Number number
    number.whole = 0
    if isinstance(value, str):
        number.whole = (type_.values or names).index(value)
    elif kind == REAL:
        number.real = value
    else:
        number.whole = value
    return number
