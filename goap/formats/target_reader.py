"""Reads candidates, claims and the rules for reserving."""

from goap.formats.nodes import Entries, Items, Node, Scalar
from goap.formats.scalars import literal, number, scalar, whole, words
from goap.formats.sections import Sections
from goap.model.errors import DomainError
from goap.model.targets import BARRED, Candidates, Point, Reserve, Target, point_of
from goap.model.values import Value


def read_targets(sections: Sections, node: Node) -> Candidates:
    def kind(_: Scalar, node: Node) -> dict[str, Target]:
        if isinstance(node, Items) and all(isinstance(item, Scalar) for item in node.items):
            return {name: Target(name) for name in sections.each(node, words)}
        return sections.declarations(node, "target", target)

    def target(name: Scalar, node: Node) -> Target:
        given = {key.text: value for key, value in sections.entries(node)}
        position = read_point(given.pop("position")) if "position" in given else None
        if "thing" in given:
            raise DomainError.at(name.place, "`thing` is the game's object, and not an attribute")
        return Target(name.text, position, None, **{k: _attribute(v) for k, v in given.items()})

    return sections.declarations(node, "kind of target", kind)


def read_point(node: Node) -> Point:
    if not isinstance(node, Items):
        raise DomainError.at(node.place, "a position is a list, such as [4, 1]")
    return point_of([number(item) for item in node.items])


def read_reserve(sections: Sections, kind: Scalar, node: Node) -> Reserve:
    def penalty(node: Node) -> float:
        return BARRED if words(node).lower() == "barred" else number(node)

    keys = sections.fields(node, {"capacity": whole, "penalty": penalty, "timeout": number})
    return Reserve(**keys, place=kind.place)


def read_claims(sections: Sections, node: Node) -> dict[str, int]:
    """A list of targets, or a mapping from each to how many others hold it, or to who does."""

    def holders(node: Node) -> int:
        counted = isinstance(node, Scalar) and isinstance(literal(node.text), int | float)
        return whole(node) if counted else len(sections.each(node, words))

    if isinstance(node, Entries):
        return {key.text: holders(value) for key, value in sections.entries(node)}
    names = sections.each(node, words)
    return {name: names.count(name) for name in names}


def _attribute(node: Node) -> Value:
    value = scalar(node, "a bool, a number or a word")
    return value.text if value.quoted else literal(value.text)
