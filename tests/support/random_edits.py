"""Random edits of a domain that is written in a random style, and the domain that each intends."""

import copy
import json
import random
from itertools import count

from goap.editing.index import Symbol
from goap.editing.refactoring import delete, rename
from goap.editing.structure import NameKind

PAIRS = {"Lit": ("Lit", True), "not Dry": ("Dry", False), "Sky == Fog": ("Sky", "Fog")}
CLAUSES = {
    "requires": [*PAIRS, "Wood >= 2", "max(Wood, 1) < 9"],
    "effects": ["Lit", "not Dry", "Wood += 1", "Sky = Clear"],
}
VALUES = {
    "actions": {"cost": [2, 0.5, "1 + Wood"], "description": ["a: b # c", "né"], "group": ["No"]},
    "goals": {"priority": [5, "curve(Wood, (0, 1), (9, 2))"], "hold": [True], "when": [["Dry"]]},
    "scenarios": {"Wood": [1, 2], "Sky": ["Fog"], "Lit": [True]},
    "tests": {"cost": [3], "state": [{"Lit": True, "Wood": 1}], "position": [[1, 2]]},
    "modes": {"min_time": [2], "on_enter": [["not Dry"]]},
}
DOCUMENT = {
    "name": "random",
    "facts": {"Lit": False, "Dry": True, "Wood": {"max": 9}, "Sky": {"values": ["Clear", "Fog"]}},
    "actions": {
        "A": {"requires": [*PAIRS], "effects": ["Lit"], "cost": 3},
        "B": {"effects": ["not Dry", "Wood += 1"], "requires": ["Lit"]},
        "C": {},
    },
    "goals": {"G": {"wants": ["Lit"], "priority": 1}},
    "scenarios": {"s": {"Wood": 1}},
}


class RandomEdits:
    """Holds a document as plain data, and makes the same edits to it as it gives for its text."""

    def __init__(self, seed):
        self.rng, self.document, self._numbers = (
            random.Random(seed),
            copy.deepcopy(DOCUMENT),
            count(),
        )
        self.file = self.rng.choice(["d.yaml", "d.yaml", "d.json"])
        self._indent = " " * self.rng.choice([1, 2, 2, 4])

    def text(self):
        sections = {key: self._vary(key, part) for key, part in self.document.items()}
        if self.file == "d.json":
            text = self._bracketed(sections, "", 0)
        else:
            text = self._block(sections, self.rng.choice(["", "", " "]), 0).removeprefix("\n")
        return (text + self.rng.choice(["", "\n"])).replace("\n", self.rng.choice(["\n", "\r\n"]))

    def next_edit(self):
        """Return the path of the declaration that an edit changes, and the edit."""
        rng, section = self.rng, self.rng.choice(["actions", "actions", *VALUES])
        things, new = self.document.setdefault(section, {}), f"N{next(self._numbers)}"
        name = rng.choice([*things, new] if rng.random() < 0.4 or not things else [*things])
        path, symbol = (section, name), Symbol(NameKind(section[:-1]), name)
        key = rng.choice([*VALUES[section]])
        value = copy.deepcopy(rng.choice(VALUES[section][key]))
        if name == new:
            body = things[name] = rng.choice([{}, {key: value}])
            return path, lambda draft, body=dict(body): draft.declare(path, body)
        match rng.choice(["set", "set", "remove", "delete", "copy", "rename", *["clause"] * 6]):
            case "clause" if section == "actions":
                return path, self._clause_edit(path)
            case "remove":
                things[name].pop(key, None)
                return path, lambda draft: draft.remove((*path, key))
            case "delete":
                del things[name]
                return path, lambda draft: delete(draft, symbol)
            case "copy":
                things[new] = copy.deepcopy(things[name])
                return (section, new), lambda draft: draft.duplicate(path, new)
            case "rename":
                things[new] = things.pop(name)
                return path, lambda draft: rename(draft, symbol, new)
        things[name][key] = value
        return path, lambda draft: draft.set((*path, key), value)

    def _clause_edit(self, path):
        key = self.rng.choice([*CLAUSES])
        clauses = self.document["actions"][path[1]].setdefault(key, [])
        new = self.rng.choice([each for each in CLAUSES[key] if each not in clauses] or [None])
        old = self.rng.choice([*clauses, *[None] * bool(new)])
        new = None if old and self.rng.random() < 0.5 else new
        clauses[:] = [each for each in (*clauses, new) if each not in (old, None)]

        def edit(draft):
            if old is None:
                return draft.add((*path, key), new)
            item = *path, key, draft.get((*path, key)).index(old)
            return draft.set(item, new) if new else draft.remove(item)

        return edit

    def _vary(self, key, data):
        """Return `data` in one of the forms that mean the same."""
        chance = self.rng.random()
        if key in CLAUSES and chance < 0.4 and set(data) <= PAIRS.keys():
            return dict(map(PAIRS.get, data))
        if key in CLAUSES and chance < 0.7 and len(data) == 1:
            return data[0]
        if not isinstance(data, dict):
            return data
        data = {name: self._vary(name, part) for name, part in data.items()}
        if key in VALUES and chance < 0.4:
            return [{"name": n, **body} if chance < 0.2 else {n: body} for n, body in data.items()]
        return data

    def _comment(self):
        mark = "//" if self.file == "d.json" else "#"
        return self.rng.choice(["", "", f"  {mark} it's }}, note {next(self._numbers)}"])

    def _block(self, data, margin, depth):
        lines = []
        for key, part in data.items() if isinstance(data, dict) else enumerate(data):
            head = f"\n{margin}{key}:" if isinstance(key, str) else f"\n{margin}-"
            if not (isinstance(part, dict | list) and part and self.rng.random() < 0.9 - depth / 5):
                lines.append(
                    f"{head} {self._bracketed(part, margin + ' ', depth + 1)}{self._comment()}"
                )
            elif isinstance(key, int):
                lines.append(f"{head} {self._block(part, margin + '  ', depth + 1).lstrip()}")
            else:
                inner = margin + self._indent * (isinstance(part, dict) or len(self._indent) != 2)
                lines.append(head + self._comment() + self._block(part, inner, depth + 1))
        return self.rng.choice(["", "", "\n"]).join(lines)

    def _bracketed(self, data, margin, depth):
        is_json = self.file == "d.json"
        if not isinstance(data, dict | list):
            is_plain = isinstance(data, str) and not is_json and self.rng.random() < 0.8
            return data if is_plain else json.dumps(data)
        inner, (opening, closing) = margin + self._indent, "{}" if isinstance(data, dict) else "[]"
        parts = [
            (f"{self._bracketed(key, inner, 0)}: " if isinstance(key, str) else "")
            + self._bracketed(part, inner, depth + 1)
            for key, part in (data.items() if isinstance(data, dict) else enumerate(data))
        ]
        if depth > 1 and self.rng.random() < 0.6:
            return opening + ", ".join(parts) + closing
        commas = [*[","] * (len(parts) - 1), self.rng.choice(["", ","])]
        lines = (f"\n{inner}{part}{comma}{self._comment()}" for part, comma in zip(parts, commas))  # noqa: B905
        return f"{opening}{''.join(lines)}\n{margin}{closing}"
