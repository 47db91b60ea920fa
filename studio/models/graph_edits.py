"""The edits that are made on the graph: adding a node, and connecting or disconnecting two."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import chain, count
from typing import Any, Final, NamedTuple, TypeAlias

from goap.analysis.graph.boxes import Point
from goap.analysis.graph.model import Dependency, GraphNode, NodeKind, Relation, declarations
from goap.editing.draft import Draft, clash_message
from goap.expr.printer import name_source, to_source
from goap.expr.terms import Const, Op, Term, constant
from goap.expr.values import Kind, format_value
from goap.formats.nodes import normalize_text
from goap.model.declarations import Action, Goal
from goap.model.domain import Domain
from goap.model.facts import FactSpec
from studio.models import forms
from studio.models.forms import NEW_FACTS, SECTIONS, FormField, Input, text_of
from studio.models.session import Session

EditField: TypeAlias = Callable[[FormField, int], object]
"""Opens a field of the selected node's form, with its text selected from an offset on."""


class NewNode(NamedTuple):
    """Something that can be added to a domain."""

    label: str
    hint: str
    kind: NodeKind
    body: Any = None


_ENUM: Final = NewNode("Enum", "a fact with named values", NodeKind.FACT, NEW_FACTS[Kind.ENUM])
_NEW_NODES: Final = (
    NewNode("Action", "something to do", NodeKind.ACTION),
    NewNode("Fact", "true or false", NodeKind.FACT, NEW_FACTS[Kind.BOOL]),
    NewNode("Number", "a fact that counts", NodeKind.FACT, NEW_FACTS[Kind.INT]),
    _ENUM,
    NewNode("Goal", "something to want", NodeKind.GOAL),
    NewNode("Kind", "of target, such as Tree", NodeKind.TARGET),
    NewNode("Mode", "a set of actions and goals", NodeKind.MODE),
    NewNode("Rule", "of the world, for Run and Soak", NodeKind.RULE, {"every": 1}),
)
_LINK_KEYS: Final = {
    (NodeKind.FACT, NodeKind.ACTION): "requires",
    (NodeKind.FACT, NodeKind.GOAL): "wants",
    (NodeKind.ACTION, NodeKind.FACT): "effects",
    (NodeKind.TARGET, NodeKind.ACTION): "target",
    (NodeKind.TARGET, NodeKind.GOAL): "target",
}
"""The key that a drag from one kind of node to another adds to."""


class Link(NamedTuple):
    """What connecting two nodes adds to an action or a goal."""

    owner: GraphNode
    key: str
    text: str
    guessed_from: int | None = None
    """Where the part of `text` starts that is only a guess."""


def new_nodes(source: GraphNode | None) -> list[NewNode]:
    """Return what can be added, and connected to any `source`. An enum first needs its values."""
    if source is None:
        return [*_NEW_NODES]
    return [new for new in _NEW_NODES if (source.kind, new.kind) in _LINK_KEYS and new is not _ENUM]


def link_between(domain: Domain, source: GraphNode, target: GraphNode) -> Link | None:
    """Return what a drag from `source` to `target` adds, or None if they cannot be connected."""
    key = _LINK_KEYS.get((source.kind, target.kind))
    if key is None or any(n.name not in declarations(domain, n.kind) for n in (source, target)):
        return None
    node, other = (source, target) if key == "effects" else (target, source)
    if key == "target":
        return Link(node, key, other.name)
    owner = (domain.actions if node.kind is NodeKind.ACTION else domain.goals)[node.name]
    fact, name = domain.facts[other.name], name_source(other.name)
    if fact.type.kind is Kind.BOOL:
        return Link(node, key, f"not {name}" if _is_opposite(owner, fact, key) else name)
    if fact.type.numeric:
        operator, value = _amount(domain, owner, fact, key)
    else:
        operator, value = _word(domain, owner, fact, key, other.value)
    return Link(node, key, f"{name} {operator} {value}", len(f"{name} {operator} "))


def connect(
    session: Session,
    source: GraphNode,
    target: GraphNode,
    edit_field: EditField,
    merge: Hashable = None,
) -> None:
    """Connect two nodes, and select the one that changed. A guessed value is left open to type."""
    document = session.document
    if document is None or (link := link_between(document.domain, source, target)) is None:
        return
    path = SECTIONS[link.owner.kind], link.owner.name, link.key

    def find() -> int | None:
        """Return the index of the link's clause. An action has one effect at most on a fact."""
        owner: Any = declarations(document.domain, link.owner.kind).get(link.owner.name)
        items = getattr(owner, link.key, ())
        for index, item in enumerate(items, len(owner.changes) if link.key == "effects" else 0):
            is_on_fact = link.key == "effects" and item.fact.name == target.name
            if is_on_fact or text_of(item, document.domain) == link.text:
                return index
        return None

    def show(refusal: str, selected_from: int | None = link.guessed_from) -> None:
        session.notifier.show_error(refusal)
        session.navigation.select(link.owner)
        if selected_from is not None and (index := find()) is not None:
            edit_field(FormField((*path, index), Input.CLAUSES), selected_from)

    if find() is None:
        edit = partial(Draft.add, path=path, value=link.text)
        document.apply(f"Connect {source.name} to {target.name}", edit, merge=merge, done=show)
    else:
        show("", 0)


def disconnect(session: Session, edge: Sequence[Dependency]) -> None:
    """Remove the conditions, the effects or the kind of target that an edge stands for."""
    if (document := session.document) is None:
        return
    domain, node, other = document.domain, edge[0].owner.base, edge[0].fact.name
    owner: Any = declarations(domain, node.kind).get(node.name)
    path, expressions = (SECTIONS[node.kind], node.name), [each.expression for each in edge]
    edits = [
        (FormField((*path, key.name, index), Input.CLAUSES), "")
        for key in forms.FORMS.get(type(owner), ())
        if key.input is Input.CLAUSES
        for index, item in enumerate(forms.value_of(owner, key) or ())
        if item in expressions
    ]
    if owner and any(each.relation is Relation.TAKES for each in edge):
        kinds = ", ".join(kind for kind in owner.target if kind != other)
        edits.append((FormField((*path, "target"), Input.VALUES), kinds))

    def edit(draft: Draft) -> None:
        for field, text in reversed(edits):
            forms.write(draft, domain, field, text)

    if edits:
        document.apply(f"Disconnect {other} from {node.name}", edit)
    else:
        session.notifier.show_error(f"A formula of {node.name} reads {other}. Edit it in the form.")


def add(
    session: Session,
    new: NewNode,
    typed: str,
    edit_field: EditField,
    centre: Point | None = None,
    source: GraphNode | None = None,
) -> None:
    """Add a node named `typed` at `centre`. Connect `source` to it, or to one that has that name.

    With no name it gets a free one, which is left open to type.
    """
    if (document := session.document) is None:
        return
    taken, merge = declarations(document.domain, new.kind), object()
    free = (n for n in chain([new.label], (f"{new.label}{i}" for i in count(2))) if n not in taken)
    node = GraphNode(new.kind, normalize_text(typed).strip() or next(free))
    path = SECTIONS[node.kind], node.name

    def on_added(refusal: str) -> None:
        session.notifier.show_error(refusal)
        if refusal:
            return
        session.navigation.select(node)
        if source is not None:
            connect(session, source, node, edit_field, merge)
        elif not typed.strip():
            edit_field(FormField(path, Input.NAME), 0)
        elif new is _ENUM:
            edit_field(FormField((*path, "values"), Input.VALUES), 0)

    if source is not None and node.name in taken:
        on_added("")
        return
    if node.name in taken:
        session.notifier.show_error(f"Add {node.name}: {clash_message(node.kind, node.name)}.")
        return
    session.graph_state.set_filter(focus=None, steps=None)
    if centre is not None and node.kind.is_drawn:
        session.graph_state.place({node: centre})
    edit = partial(Draft.declare, path=path, body=new.body)
    document.apply(f"Add {node.name}", edit, merge=merge, done=on_added)


def _is_opposite(owner: Action | Goal, fact: FactSpec, key: str) -> bool:
    """Return True if an action is to use up a fact that it requires, or not to make one twice."""
    if not isinstance(owner, Action):
        return False
    if key == "effects":
        return fact.ref in owner.requires
    return any(e.fact.name == fact.name and e.value == constant(True) for e in owner.effects)


def _amount(domain: Domain, owner: Action | Goal, fact: FactSpec, key: str) -> tuple[str, str]:
    """Return the operator and the value for a number.

    A goal wants it high, unless actions only lower it. An action uses up what it requires.
    """
    if isinstance(owner, Goal):
        effects = (effect for action in domain.actions.values() for effect in action.effects)
        if {effect.operator for effect in effects if effect.fact.name == fact.name} == {"-="}:
            return "<=", format_value(fact.min or 0)
        start = fact.initial if isinstance(fact.initial, int | float) else 0
        return ">=", format_value(start + 1 if fact.max is None else fact.max)
    if key == "requires":
        return ">=", "1"
    for term in owner.requires:
        match term:
            case Op(">=", (subject, Const() as amount)) if subject == fact.ref:
                return "-=", to_source(amount)
    return "+=", "1"


def _word(
    domain: Domain, owner: Action | Goal, fact: FactSpec, key: str, value: str | None
) -> tuple[str, str]:
    """Return the operator and the value for an enum or a target. `value` is that of its node."""
    operator = "=" if key == "effects" else "=="
    others = (each for each in fact.type.values if each != fact.initial)
    if word := value or next(chain(others, fact.type.values), None):
        term: Term = Const(word, type=fact.type)
        return operator, to_source(term, domain.facts)
    if owner.target:
        return operator, "target"
    return "=" if key == "effects" else "!=", "none"
