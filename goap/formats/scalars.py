"""What a typed word or number means: the one reading for files, `--set` and the studio."""

import re
from collections.abc import Mapping
from typing import Final, TypeVar

from goap.errors import DomainError, decimal_comma_message, excerpt, unknown_name_message
from goap.expr.values import BOOL_WORDS, Kind, Value
from goap.formats.nodes import DocumentNode, ScalarNode, normalize_text
from goap.model.domain import Domain
from goap.model.facts import FactSpec
from goap.model.target_validation import value_problems

T = TypeVar("T")

_NONES: Final = ("none", "null", "~", "")
_INT: Final = re.compile(r"[-+]?[0-9]{1,30}")
_FLOAT: Final = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?[fF]?")
_NOT_FINITE: Final = re.compile(r"[-+]?\.(?:inf|nan)", re.IGNORECASE)
_DECIMAL_COMMA: Final = re.compile(r"[-+]?[0-9][0-9.]*(?:,[0-9]+)+(?:\.[0-9]+)?f?")
_QUOTED: Final = re.compile(r"""(['"`])(.*)\1""")
_SETTING: Final = re.compile(r"(?:`([^`]+)` *|([^=]+))=(.*)", re.DOTALL)
_SEPARATORS: Final = str.maketrans("", "", "_- ")


def parse_literal(text: str) -> Value:
    """The bool, number or none that `text` spells, or else the text itself."""
    word = text.strip().lower().replace("−", "-")
    if word in BOOL_WORDS:
        return BOOL_WORDS[word]
    if word in _NONES:
        return None
    if _INT.fullmatch(word):
        return int(word)
    if _FLOAT.fullmatch(word):
        return float(word.rstrip("f"))
    if _NOT_FINITE.fullmatch(word):
        return float(word.replace(".", ""))
    if _DECIMAL_COMMA.fullmatch(word):
        raise DomainError.at(None, decimal_comma_message(text))
    return text


def parse_fact_text(fact: FactSpec, text: str, *, quoted: bool = False) -> Value:
    """The value that `text` spells for `fact`, not yet checked against its type and range."""
    if fact.type.kind not in (Kind.ENUM, Kind.TARGET):
        return parse_literal(text)
    if text in fact.type.values or (quoted and fact.type.kind is Kind.TARGET):
        return text
    enum, _, member = text.rpartition(".")
    if enum.isidentifier() and member in fact.type.values:
        return member
    return None if text.lower() in _NONES else text


def parse_value(fact: FactSpec, text: str, domain: Domain) -> Value:
    """The value that a user typed for `fact`.

    Raises `DomainError` if the fact cannot hold it, or for a slip in the name of a listed target.
    """
    if text not in fact.type.values:
        text = normalize_text(text)
    quoted = text not in fact.type.values and _QUOTED.fullmatch(text)
    value = fact.accept(parse_fact_text(fact, quoted[2] if quoted else text, quoted=bool(quoted)))
    if fact.type.kind is Kind.TARGET and (slips := [*value_problems(domain, value)]):
        raise DomainError(*slips)
    return value


def parse_setting(domain: Domain, text: str) -> tuple[str, Value]:
    """The fact and the value in `FACT=VALUE`."""
    setting = _SETTING.fullmatch(normalize_text(text))
    if setting is None:
        raise DomainError.at(None, "expected FACT=VALUE")
    fact = domain.schema.fact(setting[1] or setting[2].strip())
    return fact.name, parse_value(fact, setting[3], domain)


def normalize_key(text: str) -> str:
    """One of the format's own words, as it is compared: `abortWhen` is `abort_when`."""
    return text.lower().translate(_SEPARATORS)


def read_choice(what: str, node: DocumentNode, options: Mapping[str, T]) -> T:
    word = read_string(node)
    for name, option in options.items():
        if normalize_key(name) == normalize_key(word):
            return option
    raise DomainError.at(node.place, unknown_name_message(what, word, options))


def read_scalar(node: DocumentNode, expected: str = "one value") -> ScalarNode:
    if not isinstance(node, ScalarNode):
        raise DomainError.at(node.place, f"expected {expected} here, not a list or a mapping")
    return node


def read_string(node: DocumentNode) -> str:
    found = read_scalar(node, "text")
    return "" if found.empty else found.text


def read_bool(node: DocumentNode) -> bool:
    value = parse_literal(read_scalar(node, "true or false").text)
    if not isinstance(value, bool):
        raise DomainError.at(node.place, f"expected true or false, not '{_shown(node)}'")
    return value


def read_number(node: DocumentNode) -> float:
    value = parse_literal(read_scalar(node, "a number").text)
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise DomainError.at(node.place, f"expected a number, not '{_shown(node)}'")
    return value


def read_count(node: DocumentNode) -> int:
    value = read_number(node)
    if value < 0 or not float(value).is_integer():
        raise DomainError.at(node.place, f"expected a whole number, not '{_shown(node)}'")
    return int(value)


def _shown(node: DocumentNode) -> str:
    return excerpt(read_scalar(node).text)
