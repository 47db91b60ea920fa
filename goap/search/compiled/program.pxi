# A task in the form that the C loop reads. It never changes, so searches on any thread share it.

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
    cdef Resources* resources[2]  # With the actions' own costs, and with unit costs.
    cdef bint ties_at_floor
    # For a task with targets; see goap.compiler.task.
    cdef bint has_uses
    cdef int32_t constant_count, pointer_count
    cdef Field* pointers
    cdef Field location
    cdef Expression* travel_origin
    cdef double travel_rate
    # A program with a mask shares the memory of `unmasked`, and has an arena for the mask.
    cdef object task
    cdef Program unmasked
    cdef Arena arena
    cdef Word* frozen

    def __cinit__(self, task, Program unmasked):
        self.task, self.unmasked, self.names, self.words = task, unmasked, task.names, task.layout.words
        self.min_cost, self.least_cost = task.analysis.min_cost, task.least_cost
        self.operator_count, self.want_count = len(task.operators), len(task.wants)
        self.source_count, self.row_size = len(task.layout.shifts), len(task.domain.facts)
        if task.hidden:
            self.row_size = len(task.analysis.facts)
        self.has_uses, self.travel_rate = bool(task.uses), task.travel.rate
        self.constant_count, self.pointer_count = len(task.analysis.names), len(task.pointers)
        self.location = optional_field(task, task.analysis.lifted.location)
        self.ties_at_floor = task.unmasked.ties_at_floor
        if unmasked is None:
            self.build(task)
        else:
            self.mask(task, unmasked)

    cdef int mask(self, task, Program unmasked) except -1:
        self.arena, self.lowering, self.vocabularies = Arena(), unmasked.lowering, unmasked.vocabularies
        self.sources, self.operators, self.sieve = unmasked.sources, unmasked.operators, unmasked.sieve
        self.goal, self.wants, self.own = unmasked.goal, unmasked.wants, unmasked.own
        self.pointers, self.travel_origin = unmasked.pointers, unmasked.travel_origin
        mask_sieve(&self.sieve, self.arena, task.masked)
        if task.frozen_bits:
            self.frozen = <Word*>self.arena.take(self.words, sizeof(Word))
            split_words(task.frozen_bits, self.frozen, self.words)
        return 0

    cdef int build(self, task) except -1:
        cdef Lowering lowering = Lowering(task)
        cdef Arena arena = lowering.arena
        cdef int index
        self.lowering, self.arena = lowering, arena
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
            self.operators[index].cost_before_floor = task.actions[index].cost_before_floor
        for index, use in task.uses.items():
            self.operators[index].use, self.operators[index].plain = build_use(lowering, use), False
        self.pointers = <Field*>arena.take(self.pointer_count, sizeof(Field))
        for index, variable in enumerate(task.pointers):
            self.pointers[index] = field_of(variable, task.layout)
        self.travel_origin = lowering.expression(task.travel.origin, WHOLE)
        build_guard(&self.goal, lowering, task.goal)
        self.wants = <Guard*>arena.take(self.want_count, sizeof(Guard))
        for index, guard in enumerate(task.wants):
            build_guard(&self.wants[index], lowering, guard)
        if task.estimate is not None:
            self.own = lowering.expression(task.estimate, REAL)
        return 0

    def compile(self):
        """Build now the parts that are otherwise built when a heuristic first needs them."""
        self.demand(False)

    cdef Relaxation* relaxed(self) except NULL:
        if self.relaxation == NULL and self.unmasked is None:
            self.relaxation = build_relaxation(self.lowering, self.task.relaxation)
        elif self.relaxation == NULL:
            self.relaxation = mask_relaxation(self.unmasked.relaxed(), self.arena, self.task.masked)
        return self.relaxation

    cdef Resources* demand(self, bint unit_costs) except NULL:
        cdef Resources* resources = self.resources[unit_costs]
        if resources == NULL and self.unmasked is None:
            source = self.task.unit_resources if unit_costs else self.task.resources
            resources = build_resources(self.lowering, source, self.relaxed())
        elif resources == NULL:
            resources = <Resources*>self.arena.take(1, sizeof(Resources))
            resources[0] = self.unmasked.demand(unit_costs)[0]
            resources.relaxation = self.relaxed()
        self.resources[unit_costs] = resources
        return resources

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
