# The resources of a task as flat arrays: the twin of goap.compiler.resources.

cdef enum:
    NONE = -1

cdef struct Weight:
    Field field
    double weight

cdef struct Flow:
    int32_t rule
    int32_t resource
    int32_t source
    double rate
    double change
    double needed  # Infinite if the action requires no stock.
    double level  # Infinite unless it is an assignment.
    Expression* computed

cdef struct Resources:
    const Relaxation* relaxation
    Expression** costs  # By action, if its cost is computed.
    int64_t min_cost
    double penalty
    int32_t count
    int32_t action_count
    int32_t flow_count
    Weight* weights
    int32_t* first_weight  # By resource, and one more.
    Flow* flows
    int32_t* first_flow  # By rule, and one more.
    Lists producers  # By resource, the numbers of flows.
    int32_t* resource_of  # By atom, or NONE.
    double* amounts  # By atom.
    Word* bits
    int32_t* needs_own_step
    int64_t* rule_costs  # By rule.
    double* input_costs
    int64_t* travel_costs
    int32_t* single_use
    int32_t* combination_of
    double* combination_costs
    Lists combination_atoms
    Lists varying  # The rules with computed costs; those that are travel; the computed flows.


cdef Resources* build_resources(Lowering lowering, source, const Relaxation* relaxation) except NULL:
    cdef Arena arena = lowering.arena
    cdef Resources* model = <Resources*>arena.take(1, sizeof(Resources))
    cdef int index, atoms = relaxation.atom_count
    task = lowering.task
    model.relaxation, model.min_cost = relaxation, task.analysis.min_cost
    model.costs = <Expression**>arena.take(len(source.costs), sizeof(Expression*))
    for index, cost in enumerate(source.costs):
        if cost is not None:
            model.costs[index] = lowering.expression(cost, REAL)
    model.penalty = source.penalty
    model.count, model.action_count = len(source.weights), len(task.actions)

    weights = [pair for each in source.weights for pair in each]
    model.first_weight = ints_of(arena, [0, *accumulate(map(len, source.weights))])
    model.weights = <Weight*>arena.take(len(weights), sizeof(Weight))
    for index, (variable, weight) in enumerate(weights):
        model.weights[index] = Weight(field_of(variable, task.layout), float(weight))

    flows = [flow for each in source.flows for flow in each]
    numbers = {(flow.rule, flow.resource): number for number, flow in enumerate(flows)}
    model.flow_count = len(flows)
    model.first_flow = ints_of(arena, [0, *accumulate(map(len, source.flows))])
    model.flows = <Flow*>arena.take(len(flows), sizeof(Flow))
    for index, flow in enumerate(flows):
        build_flow(&model.flows[index], lowering, flow)
    model.producers = lists_of(
        arena, [[numbers[flow.rule, flow.resource] for flow in each] for each in source.producers]
    )

    model.resource_of = ints_of(arena, [NONE] * atoms)
    model.amounts = <double*>arena.take(atoms, sizeof(double))
    model.bits = <Word*>arena.take(atoms, sizeof(Word))
    for index, threshold in source.thresholds.items():
        model.resource_of[index], model.amounts[index] = threshold.resource, float(threshold.amount)
        model.bits[index] = <Word>1 << model.resource_of[index] % 64
    model.needs_own_step = ints_of(arena, source.needs_own_step)
    model.single_use = ints_of(arena, source.single_use)
    model.rule_costs = <int64_t*>arena.take(relaxation.rule_count, sizeof(int64_t))
    for index, cost in enumerate(source.rule_costs):
        model.rule_costs[index] = cost
    model.input_costs = <double*>arena.take(relaxation.rule_count, sizeof(double))
    for index, cost in enumerate(source.input_costs):
        model.input_costs[index] = cost
    model.travel_costs = <int64_t*>arena.take(relaxation.rule_count, sizeof(int64_t))
    for index, cost in source.travel_costs.items():
        model.travel_costs[index] = cost
    model.combination_of = ints_of(arena, [combination.number for combination in source.combinations])
    model.combination_atoms = lists_of(arena, [combination.atoms for combination in source.combinations])
    model.combination_costs = <double*>arena.take(relaxation.rule_count, sizeof(double))
    for index, combination in enumerate(source.combinations):
        model.combination_costs[index] = float(combination.cost)
    model.varying = lists_of(
        arena,
        [
            [rule for rule, cost in enumerate(source.costs) if cost],
            list(source.travel_costs),
            [number for number, flow in enumerate(flows) if flow.computed],
        ],
    )
    return model


cdef int build_flow(Flow* flow, Lowering lowering, source) except -1:
    flow.rule, flow.resource, flow.source = source.rule, source.resource, source.source
    flow.rate, flow.change = source.rate, float(source.change)
    flow.needed = INFINITY if source.needed is None else float(source.needed)
    flow.level = INFINITY if source.level is None else float(source.level)
    if source.computed is not None:
        flow.computed = lowering.expression(source.computed, REAL)
    return 0
