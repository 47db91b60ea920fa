"""PDDL: STRIPS with types, constants, equality, negative conditions and action costs."""
