"""A working copy of the text of a domain's files, and the edits that can be made to it."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from goap.editing import clauses
from goap.editing.structure import DOMAIN, Content, Item, KeyPath, ListOf, Named, root_item
from goap.errors import DomainError, Place, ProblemCollector
from goap.expr.parser import CallableSpecs
from goap.formats import edit
from goap.formats.document import to_document
from goap.formats.includes import read_includes
from goap.formats.load import ReadText, is_pddl, read_text, runs_code
from goap.formats.node_reader import NodeReader
from goap.formats.nodes import ListNode, MappingNode, ScalarNode, normalize_text
from goap.formats.reader import read_domain
from goap.formats.source_file import SourceFile, parse_source, to_data
from goap.formats.style import whole_as_int
from goap.model.declarations import DomainTest, Scenario
from goap.model.domain import Domain

Edit: TypeAlias = Callable[["Draft"], object]
"""A function that makes any number of changes to a draft."""


class Draft:
    """The parsed text of a YAML or JSON domain file and of the files that it includes.

    An edit changes the file that holds its subject, and writes nothing to the disk. One that cannot
    be made raises `DomainError`. Values are plain data, and an expression is its text.
    """

    def __init__(self, main: str, read: ReadText = read_text) -> None:
        if reason := read_only_reason(main):
            raise DomainError.at(Place(main), reason)
        self.main, self._read = main, read
        self.sources: dict[str, SourceFile] = {}
        """Each file by name, the main one first. An include that cannot be parsed is left out."""
        self.changed: dict[str, str] = {}
        """The text of each file that has been edited."""
        root = self._parse(Path(main), main)
        read_includes(root, "", self._parse, NodeReader(ProblemCollector()), Path())

    def beside(self, main: str) -> "Draft":
        """Return a draft of another domain, from the files as they were before any edit."""
        return Draft(main, self._read)

    def load(self) -> Domain:
        """Return the domain that the text now declares. Raises `DomainError`."""
        name = normalize_text(Path(self.main).stem)
        return read_domain(self.sources[self.main].root, name, parse_file=self._parse)

    def find(self, path: KeyPath) -> Item | None:
        """Return the item at `path`. For a key that an action inherits, return its template's."""
        item = self._nearest(path)[0]
        if item.path != path and len(item.path) == 2 and (template := self._template_of(path)):
            return self.find((*template, *path[2:]))
        return item if item.path == path else None

    def get(self, path: KeyPath) -> Any:
        """Return the value at `path`, or None. What can be a list is one, of texts for clauses."""
        if (item := self.find(path)) is None:
            return None
        if isinstance(item.shape, ListOf):
            return [*map(clauses.value_of, item.children)]
        return clauses.value_of(item)

    def set(self, path: KeyPath, value: Any) -> None:
        """Set a key, with any keys that are missing above it, or change an item of a list."""
        self._copy_from_template(path[:-1])
        for item in self._nearest(path):
            self._put(item, path, value)

    def add(self, path: KeyPath, value: Any) -> None:
        """Add an item, such as a condition or an effect, to the end of the list at `path`."""
        self._copy_from_template(path)
        for item in self._nearest(path):
            if item.path == path:
                self._append(item, value)
            else:
                self._put(item, path, [value])

    def remove(self, path: KeyPath) -> None:
        """Remove a key or an item of a list, if it is there. An emptied list goes too."""
        self._copy_from_template(path[:-1])
        self.remove_items([item for item in self._nearest(path) if item.path == path])

    def set_clause(self, path: KeyPath, text: str, callables: CallableSpecs) -> None:
        """Replace a condition or an effect, or remove it if `text` is empty.

        The index that ends `path` counts as a `Domain` does. See `clauses.split`.
        """
        *owner, number = path
        parts = clauses.split(self._require((*owner,)), callables)
        if not isinstance(number, int) or number >= len(parts):
            raise DomainError.at(None, f"the text of {describe(path)} has changed")
        index = parts[number][0]
        if text := clauses.rejoin(parts, number, text):
            self.set((*owner, index), text)
        else:
            self.remove((*owner, index))

    def declare(self, path: KeyPath, body: Any = None, file: str | None = None) -> None:
        """Add a declaration such as `("actions", "Chop")`, in `file` or else in the main file."""
        self._require_new(path)
        item = root_item(self.sources[file]).nearest(path) if file else self._nearest(path)[0]
        self._put(item, path, {} if body is None else body)

    def duplicate(self, path: KeyPath, name: str) -> None:
        """Repeat a declaration below itself, under a new name, and in the same modes."""
        self._require_new((*path[:-1], name))
        item = self._require(path)
        if item.parent is None or item.key is None:
            raise DomainError.at(item.node.place, "only a declaration can be duplicated")
        route = item.route[: len(item.parent.route) + 1]
        self.update(edit.duplicate(item.source, route, item.key, normalize_text(name)))
        for mode in self.names(("modes",)):
            if str(path[-1]) in map(str, self.get(("modes", mode, path[0])) or ()):
                self.add(("modes", mode, path[0]), name)

    def group(self, paths: Iterable[KeyPath], name: str) -> None:
        """Put declarations in a group. With no name, take them out of theirs."""
        for path in paths:
            if name:
                self.set((*path, "group"), name)
            else:
                self.remove((*path, "group"))

    def set_constants(self, *, costs: Mapping[str, float], priorities: Mapping[str, float]) -> None:
        """Set these actions' costs, and these goals' priorities."""
        for section, key, values in ("actions", "cost", costs), ("goals", "priority", priorities):
            for name, value in values.items():
                self._require((section, name))
                self.set((section, name, key), whole_as_int(value))

    def set_curve(self, path: KeyPath, points: Sequence[tuple[float, float]]) -> None:
        """Replace the points of the first `curve()` in the expression at `path`."""
        self._copy_from_template(path)
        item = self._require(path)
        self.update(edit.replace_text(item.source, [clauses.new_curve(item.node, points)]))

    def names(self, path: KeyPath) -> list[str]:
        """Return the names that the files declare in a section such as `("facts",)`."""
        items = (root.nearest(path) for root in self._roots(path))
        found = (child for item in items if item.path == path for child in item.children)
        return list(dict.fromkeys(str(child.path[-1]) for child in found))

    def update(self, source: SourceFile) -> None:
        """Take an edited version of one of the files."""
        self.sources[source.name], self.changed[source.name] = source, source.text

    def remove_items(self, items: Collection[Item]) -> None:
        """Remove items of the current text, and the key of each list that is left empty."""
        gone = {(item.source.name, item.path) for item in items}
        routes: dict[str, set[tuple[Any, ...]]] = {item.source.name: set() for item in items}
        emptied = []
        for item in items:
            owner = item.parent
            assert owner is not None
            if not isinstance(owner.shape, ListOf):
                if owner.route == item.route:
                    raise DomainError.at(item.node.place, "this fact has only its initial value")
            elif all((each.source.name, each.path) in gone for each in owner.children):
                item = owner
                template = self._template_of(owner.path)
                if template and self.find((*template, owner.path[-1])):
                    emptied.append(owner.path)  # With no key, the template's list would return.
            routes[item.source.name].add(item.route)
        for name, some in routes.items():
            self.update(edit.remove(self.sources[name], some))
        for path in emptied:
            self.set(path, [])

    def _parse(self, path: Path, name: str = "") -> MappingNode:
        if (name := name or str(path)) not in self.sources:
            source = parse_source(self._read(name), name)
            if not isinstance(source.root, MappingNode):
                raise DomainError.at(Place(name), "expected `facts`, `actions` and `goals`")
            self.sources[name] = source
        root = self.sources[name].root
        assert isinstance(root, MappingNode)
        return root

    def _roots(self, path: KeyPath) -> list[Item]:
        roots = [*map(root_item, self.sources.values())]
        return roots[:1] if path[0] == "tests" else roots  # Tests are not included.

    def _nearest(self, path: KeyPath) -> list[Item]:
        """Return the nearest item to `path` in each file that declares it, or else in one file."""
        items = [root.nearest(path) for root in self._roots(path)]
        if not isinstance(DOMAIN.get(str(path[0])), Named):
            return [next((item for item in items if item.path), items[0])]
        depth = 3 if path[0] == "targets" else 2
        declaring = [item for item in items if len(item.path) >= depth]
        return declaring or [next((item for item in items if len(item.path) > 1), items[0])]

    def _require(self, path: KeyPath) -> Item:
        if (item := self.find(path)) is None:
            raise DomainError.at(None, f"the text has no {describe(path)}")
        return item

    def _require_new(self, path: KeyPath) -> None:
        name = normalize_text(str(path[-1]))
        if not name:
            raise DomainError.at(None, "a name cannot be empty")
        if (item := self.find((*path[:-1], name))) and item.key and item.parent:
            kind = getattr(item.parent.shape, "kind", None) or "entry"
            raise DomainError.at(item.key.place, clash_message(kind, name))

    def _template_of(self, path: KeyPath) -> KeyPath | None:
        if path[0] != "actions" or len(path) < 3 or path[2] == "use":
            return None
        name = self.get((*path[:2], "use"))
        return None if name is None else ("templates", str(name))

    def _copy_from_template(self, path: KeyPath) -> None:
        """Give an action its own copy of a key that it inherits, as its own key replaces that."""
        if len(path) > 2 and (item := self.find(path[:3])) and item.path != path[:3]:
            self.set(path[:3], to_data(item.node))

    def _put(self, item: Item, path: KeyPath, value: Any) -> None:
        """Set the value at `path`, given the item that is nearest to it."""
        if item.path == path:
            self._replace(item, value)
            return
        key, *below = path[len(item.path) :]
        if any(isinstance(step, int) for step in (key, *below)):
            raise DomainError.at(item.node.place, f"the text has no {describe(path)}")
        for step in reversed(below):
            value = {step: value}
        source, node, parent = item.source, item.node, item.parent
        if parent and node is item.key:
            self._put(self._expand(parent).nearest(path), path[: len(item.path) + 1], value)
        elif isinstance(node, ListNode) and node.items:
            self._add_named_entry(item, str(key), value)
        elif isinstance(node, ScalarNode) and not node.empty:
            own = {child.path[-1]: to_data(child.node) for child in item.children}
            self.update(edit.put(source, item.route, own | {key: value}))
        else:
            self.update(edit.put(source, (*item.route, key), value))

    def _replace(self, item: Item, value: Any) -> None:
        source, parent = item.source, item.parent
        assert parent is not None
        if item.key and isinstance(parent.shape, ListOf) and isinstance(item.shape, Content):
            key, operand = clauses.to_pair(str(value), item.shape) or (None, None)
            if key != item.key.text:
                self._append(parent, value)
                self.remove_items([root_item(self.sources[source.name]).nearest(item.path)])
                return
            value = operand
        elif item.key and isinstance(parent.shape, Named) and isinstance(item.route[-1], int):
            value = _with_name(item.key.text, value)
        self.update(edit.put(source, item.route, value))

    def _append(self, item: Item, value: Any) -> None:
        source, route, node = item.source, item.route, item.node
        if last := next(reversed([*item.children]), None):
            pair = last.key and clauses.to_pair(str(value), last.shape)
            if pair and all(not each.key or each.key.text != pair[0] for each in item.children):
                self.update(edit.put(source, (*last.route[:-1], pair[0]), pair[1]))
                return
            if not isinstance(node, ListNode):
                source = edit.wrap_in_list(source, route)
        node = source.node_at(route)
        index = len(node.items) if isinstance(node, ListNode) else 0
        self.update(edit.put(source, (*route, index), value))

    def _add_named_entry(self, section: Item, name: str, body: Any) -> None:
        """Add a declaration to a section that is written as a list, in the form of its last."""
        *_, last = section.children
        if last.node is last.key and body != {}:
            section = self._expand(section)
            self.update(edit.put(section.source, (*section.route, name), body))
        elif last.node is last.key:
            self._append(section._replace(shape=None), name)
        else:
            has_name_key = isinstance(last.route[-1], int)
            entry = _with_name(name, body) if has_name_key else {name: body}
            self._append(section._replace(shape=None), entry)

    def _expand(self, section: Item) -> Item:
        """Write a list of bare names as a mapping, so that they can have keys."""
        names: dict[str, Any] = {str(child.path[-1]): {} for child in section.children}
        self.update(source := edit.put(section.source, section.route, names))
        return root_item(source).nearest(section.path)


def add_entry(
    source: str, file: str, entry: Scenario | DomainTest, read: ReadText = read_text
) -> str:
    """Return `source`, the text of `file`, with `entry` at the end of its `scenarios` or `tests`.

    Raises `DomainError` if it does not load, if the name is taken, or if the entry does not fit.
    """
    draft = Draft(file, lambda name: source if name == file else read(name))
    section = "scenarios" if isinstance(entry, Scenario) else "tests"
    only: dict[str, Any] = {section: {entry.name: entry}}
    body = to_document(replace(draft.load(), **only))[section][entry.name]
    draft.declare((section, entry.name), whole_as_int(body))
    draft.load()
    return draft.changed[file]


def read_only_reason(source: str) -> str:
    """Return why only typing can edit the domain that `source` names, or "" for YAML and JSON."""
    if runs_code(source) or source.lower().endswith(".py"):
        return "this domain is built in Python, so only its code can change it"
    return "this domain is PDDL, so only its text can change it" if is_pddl(source) else ""


def describe(path: KeyPath) -> str:
    """Return a path as words, such as `actions › Chop › requires`."""
    return " › ".join(step for step in path if isinstance(step, str))


def clash_message(kind: str, name: str) -> str:
    article = "an" if kind[0] in "aeiou" else "a"
    return f"there is already {article} {kind} named '{name}'"


def _with_name(name: str, body: Any) -> dict[str, Any]:
    return {"name": name} | (body if isinstance(body, dict) else {"initial": body})
