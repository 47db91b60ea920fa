"""Parses the values that users type, in the same way for files, `--set` and the studio."""

import re
from typing import Final

from goap.errors import DomainError, decimal_comma_message
from goap.expr.values import BOOL_WORDS, Kind, Value
from goap.formats.nodes import normalize_text
from goap.model.domain import Domain
from goap.model.facts import FactSpec
from goap.model.target_validation import value_problems

_NONE_WORDS: Final = ("none", "null", "~", "")
_INT: Final = re.compile(r"[-+]?[0-9]{1,30}")
_FLOAT: Final = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?[fF]?")
_NOT_FINITE: Final = re.compile(r"[-+]?\.(?:inf|nan)", re.IGNORECASE)
_DECIMAL_COMMA: Final = re.compile(r"[-+]?[0-9][0-9.]*(?:,[0-9]+)+(?:\.[0-9]+)?f?")
_QUOTED: Final = re.compile(r"""(['"`])(.*)\1""")
_SETTING: Final = re.compile(r"(?:`([^`]+)` *|([^=]+))=(.*)", re.DOTALL)


def parse_literal(text: str) -> Value:
    """Parse `text` as a bool, a number or none. Return any other text unchanged."""
    word = text.strip().lower().replace("−", "-")
    if word in BOOL_WORDS:
        return BOOL_WORDS[word]
    if word in _NONE_WORDS:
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
    """Parse `text` as a value for `fact`, without checking its type or range."""
    if fact.type.kind not in (Kind.ENUM, Kind.TARGET):
        return parse_literal(text)
    if text in fact.type.values or (quoted and fact.type.kind is Kind.TARGET):
        return text
    enum, _, member = text.rpartition(".")
    if enum.isidentifier() and member in fact.type.values:
        return member
    return None if text.lower() in _NONE_WORDS else text


def parse_value(fact: FactSpec, text: str, domain: Domain) -> Value:
    """Parse and check a value that a user typed for `fact`.

    Raises `DomainError` if the fact cannot hold it, or if it is a typo of a listed target's name.
    """
    if text not in fact.type.values:
        text = normalize_text(text)
    quoted = text not in fact.type.values and _QUOTED.fullmatch(text)
    value = fact.accept(parse_fact_text(fact, quoted[2] if quoted else text, quoted=bool(quoted)))
    if fact.type.kind is Kind.TARGET and (typos := [*value_problems(domain, value)]):
        raise DomainError(*typos)
    return value


def parse_setting(domain: Domain, text: str) -> tuple[str, Value]:
    """Parse `FACT=VALUE`, and return the fact's name and the checked value."""
    setting = _SETTING.fullmatch(normalize_text(text))
    if setting is None:
        raise DomainError.at(None, "expected FACT=VALUE")
    fact = domain.schema.fact(setting[1] or setting[2].strip())
    return fact.name, parse_value(fact, setting[3], domain)
