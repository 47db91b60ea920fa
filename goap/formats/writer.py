"""Writes a domain as the text of a file that loads as an equal domain."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

from goap.errors import GoapError
from goap.formats.document import python_only_callables, to_document
from goap.formats.load import check_size
from goap.formats.scalars import parse_literal
from goap.model.domain import Domain

# MERGED: Plain data as YAML or JSON, the way that people write it: short things on one line.

_WIDTH: Final = 100
_PLAIN: Final = re.compile(r"[^\W\d][\w ]*(?<! )")


@dataclass(frozen=True, slots=True)
class Spelling:
    is_json: bool
    step: str
    """One level of indentation."""

    def inline(self, data: Any) -> str:
        match data:
            case dict():
                return "{" + ", ".join(self.inline_entry(*entry) for entry in data.items()) + "}"
            case list():
                return f"[{', '.join(map(self.inline, data))}]"
            case str() if (
                not self.is_json and _PLAIN.fullmatch(data) and parse_literal(data) == data
            ):
                return data
            case str():
                # JSON would escape past U+FFFF with surrogates, which YAML refuses.
                escaped = (json.dumps(char, ensure_ascii=_is_unseen(char))[1:-1] for char in data)
                return f'"{"".join(escaped)}"'
            case float() if data.is_integer():
                return str(int(data))
        return json.dumps(data)

    def inline_entry(self, name: str, data: Any) -> str:
        return f"{self.inline(name)}: {self.inline(data)}"

    def nested(self, section: str, name: str, data: Any) -> list[str]:
        """A section in braces, with one entry."""
        return [f"{self.inline(section)}: {{", self.step + self.inline_entry(name, data), "}"]

    def block_entry(
        self, name: str, data: dict[str, Any], margin: str, *, spread: bool = False
    ) -> list[str]:
        """An entry of a YAML block mapping, with a line for each key if `spread` or too long."""
        line = margin + self.inline_entry(name, data)
        if not data or (len(line) <= _WIDTH and not spread):
            return [line]
        return [f"{margin}{self.inline(name)}:", *self._keys(data, margin + self.step)]

    def block_item(self, name: str, data: dict[str, Any], margin: str) -> list[str]:
        """An item of a YAML block list, which carries its name."""
        return [f"{margin}- {self.inline_entry('name', name)}", *self._keys(data, f"{margin}  ")]

    def _keys(self, data: dict[str, Any], margin: str) -> Iterator[str]:
        for key, value in data.items():
            if isinstance(value, dict):
                yield from self.block_entry(key, value, margin)
            else:
                yield margin + self.inline_entry(key, value)


def _is_unseen(char: str) -> bool:
    return not char.isprintable() and ord(char) <= 0xFFFF


_UNFOLDED: Final = 2**30
_READ_ANOTHER_WAY: Final = re.compile("[`(,\n\x85\u2028\u2029]")


def dumps(domain: Domain, file: str) -> str:
    """YAML or JSON, as the name `file` ends."""
    document = to_document(domain)
    document.pop("observed", None)
    if callables := python_only_callables(document):
        names = ", ".join(f"{name}()" for name in callables)
        advice = "it can only declare them, under `callables`"
        raise GoapError(f"{file}: a file cannot hold the Python callables {names}; {advice}")
    match Path(file).suffix.lower():
        case ".json":
            written = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
        case ".yaml" | ".yml":
            written = _as_yaml(document)
        case _:
            raise GoapError(f"{file}: the name must end in .yaml or .json")
    check_size(len(written.encode(errors="replace")), file)
    return written


def _as_yaml(document: dict[str, Any]) -> str:
    import yaml

    def text(dumper: yaml.SafeDumper, data: str) -> yaml.ScalarNode:
        """In double quotes wherever our reader, which is freer than YAML's, would see more."""
        style = '"' if _READ_ANOTHER_WAY.search(data) or parse_literal(data) != data else None
        return dumper.represent_scalar("tag:yaml.org,2002:str", data, style)

    class Dumper(yaml.SafeDumper):
        pass

    Dumper.add_representer(str, text)
    return yaml.dump(
        document,
        Dumper=Dumper,
        sort_keys=False,
        allow_unicode=True,
        default_flow_style=None,
        width=_UNFOLDED,
    )
