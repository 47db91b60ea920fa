"""Reads PDDL, the standard language for planning tasks, and translates it to an ordinary domain.

`reader` turns the `syntax` of the files into a `lifted` task, which has variables. To ground is to
put objects in their place. An atom, such as `at(ball, hall)`, is true or false; a fluent is a
number. `reachability` finds the ground atoms and actions with `datalog` rules. `translation` then
builds the domain from `conditions` and `effects`, with `arithmetic`, `fluents` and `costs`.
"""
