"""For each limit on loading, files that go past it."""

import json

from goap.formats.load import MAX_FILE_BYTES


def _cost(expression):
    return {"d.yaml": f"facts: {{N: 1}}\nactions: {{A: {{cost: '{expression}'}}}}"}


def _aliases():
    levels = (f"x-{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
    return {"d.yaml": "x-0: &a0 [N]\n" + "".join(levels)}


def _nested_aliases():
    levels = (f"x-{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(2000))
    return {"d.yaml": "x-0: &a0 [N]\n" + "".join(levels)}


def _beliefs():
    beliefs = (f"  B{n + 1}: {{belief: B{n} or not B{n}}}\n" for n in range(40))
    return {"d.yaml": "facts:\n  B0: true\n" + "".join(beliefs)}


def _candidates():
    return {"d.json": json.dumps({"targets": {"Tree": [f"t{n}" for n in range(100_001)]}})}


def _pddl():
    objects = " ".join(f"o{n}" for n in range(100))
    action = "(:action a :parameters (?a ?b ?c ?d) :effect (p ?a))"
    return {
        "d.pddl": f"(define (domain d) (:predicates (p ?a)) {action})",
        "p.pddl": f"(define (problem p) (:objects {objects}) (:goal (p o1)))",
    }


def _includes():
    return {"d.yaml": "include: 0.yaml"} | {
        f"{n}.yaml": f"include: {n + 1}.yaml" for n in range(40)
    }


CASES = {
    "file size": (lambda: {"d.yaml": "#" * (MAX_FILE_BYTES + 1)}, "cannot be over 16 MB"),
    "YAML nesting": (lambda: {"d.yaml": "[" * 10**5}, "nested more than 64 deep"),
    "JSON nesting": (lambda: {"d.json": "[" * 10**5}, "nested more than 64 deep"),
    "nesting by aliases": (_nested_aliases, "nested more than 64 deep"),
    "alias expansion": (_aliases, "aliases expand to more than 4,000,000 characters"),
    "include depth": (_includes, "more than 32 deep"),
    "expression length": (lambda: _cost("1+" * 10**5), "over 100,000 characters"),
    "parentheses": (lambda: _cost("(" * 1000), "nested more than 40 deep"),
    "operator depth": (lambda: _cost("1+" * 2000 + "1"), "more than 100 operators deep"),
    "expression size": (lambda: _cost("1<(" * 30 + "N" + ")<2" * 30), "more than 10,000 operators"),
    "belief size": (_beliefs, "too large once the beliefs that it reads are written out"),
    "candidates": (_candidates, "100,001 targets are listed, but the limit is 100,000"),
    "PDDL grounding": (_pddl, "goes past 500,000 actions"),
    "problems": (
        lambda: {"d.yaml": "".join(f"k{n}: 1\n" for n in range(999))},
        "stopped after 200",
    ),
}


def written(case, folder):
    """The arguments of `goap.load` for one of `CASES`."""
    files = CASES[case][0]()
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return [folder / name for name in files if name[0].isalpha()]
