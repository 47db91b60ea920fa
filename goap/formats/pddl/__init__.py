"""Reads PDDL, and translates it to an ordinary domain.

`reader` turns the `syntax` of the files into a `lifted` task. `reachability` finds its ground atoms
and actions with `datalog` rules. `translation` then builds the domain: `conditions` and `effects`
fill in each action, with the help of `arithmetic`, `fluents` and `metric` for numbers.
"""
