# A task in the form that the C loop reads. It never changes, so searches on any thread share it.

cdef enum Estimate:
    BLIND, HMAX, LMCUT, COUNT, OWN

cdef dict ESTIMATES = {"blind": BLIND, "hmax": HMAX, "lmcut": LMCUT, "count": COUNT, "own": OWN}

cdef struct Source:
    # Where a field's first value comes from.
    Field field
    int32_t index
    bint at_start
    bint is_word


@cython.final
cdef class Program:
    cdef Lowering lowering
    cdef tuple names
    cdef list vocabularies
    cdef int32_t words, operator_count, want_count, source_count, row_size
    cdef int64_t min_cost, least_cost
    cdef Source* sources
    cdef Operator* operators
    cdef Sieve sieve
    cdef Guard goal
    cdef Guard* wants
    cdef Expression* own
    cdef Relaxation* relaxation

    def __cinit__(self, task):
        cdef Lowering lowering = Lowering(task)
        cdef Arena arena = lowering.arena
        cdef int index
        self.lowering, self.names, self.words = lowering, task.names, task.layout.words
        self.min_cost, self.least_cost = task.analysis.min_cost, task.least_cost
        self.operator_count, self.want_count = len(task.operators), len(task.wants)
        self.source_count, self.row_size = len(task.layout.shifts), len(task.domain.facts)

        self.sources = <Source*>arena.take(self.source_count, sizeof(Source))
        self.vocabularies = [variable.fact.type.values for variable in task.layout.shifts]
        for index, variable in enumerate(task.layout.shifts):
            is_word = variable.fact.type.kind in (values.Kind.ENUM, values.Kind.TARGET)
            field = field_of(variable, task.layout)
            self.sources[index] = Source(field, variable.index, variable.at_start, is_word)
        build_sieve(&self.sieve, arena, [operator.guard[:2] for operator in task.operators])
        self.operators = <Operator*>arena.take(self.operator_count, sizeof(Operator))
        for index, operator in enumerate(task.operators):
            build_operator(&self.operators[index], lowering, operator, self.sieve.complete)
        build_guard(&self.goal, lowering, task.goal)
        self.wants = <Guard*>arena.take(self.want_count, sizeof(Guard))
        for index, guard in enumerate(task.wants):
            build_guard(&self.wants[index], lowering, guard)
        if task.estimate is not None:
            self.own = lowering.expression(task.estimate, REAL)

    cdef Relaxation* relaxed(self) except NULL:
        if self.relaxation == NULL:
            self.relaxation = build_relaxation(self.lowering, self.lowering.task.relaxation)
        return self.relaxation

    cdef int pack(self, tuple row, tuple start_row, names, Word* state) except -1:
        cdef const Source* source
        cdef int64_t raw
        cdef int index
        if len(row) != self.row_size or len(start_row) != self.row_size:
            raise ValueError("the state is not of this domain")
        memset(state, 0, self.words * sizeof(Word))
        for index in range(self.source_count):
            source = &self.sources[index]
            value = (start_row if source.at_start else row)[source.index]
            if value is None:
                continue
            if source.is_word:
                raw = (self.vocabularies[index] or names).index(value)
            elif source.field.kind == REAL:
                raw = <int64_t>nearest(<double>value * 1e6)
            else:
                raw = value
            state[source.field.word] |= (<Word>raw - source.field.base) << source.field.shift
        return 0
