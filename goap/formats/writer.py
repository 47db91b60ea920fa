"""Writes a domain as YAML or JSON text."""

import json
import re
from pathlib import Path
from typing import Any, Final

from goap.errors import GoapError
from goap.formats.document import python_only_callables, to_document
from goap.formats.load import check_size
from goap.formats.scalars import parse_literal
from goap.model.domain import Domain

_NO_LINE_WRAP: Final = 2**30
_NEEDS_DOUBLE_QUOTES: Final = re.compile("[`(,\n\x85\u2028\u2029]")


def dumps(domain: Domain, file: str) -> str:
    """Return the text of a file that loads as an equal domain. The name `file` sets the syntax."""
    document = to_file_document(domain, file)
    match Path(file).suffix.lower():
        case ".json":
            text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
        case ".yaml" | ".yml":
            text = _dump_yaml(document)
        case _:
            raise GoapError(f"{file}: the name must end in .yaml or .json")
    check_size(len(text.encode(errors="replace")), file)
    return text


def to_file_document(domain: Domain, file: str) -> dict[str, Any]:
    """Return a domain as the data of a file. Raises `GoapError` if it has Python callables."""
    document = to_document(domain)
    document.pop("observed", None)
    if callables := python_only_callables(document):
        names = ", ".join(f"{name}()" for name in callables)
        advice = "it can only declare them, under `callables`"
        raise GoapError(f"{file}: a file cannot hold the Python callables {names}; {advice}")
    return document


def _dump_yaml(data: Any) -> str:
    import yaml

    def represent_text(dumper: yaml.SafeDumper, text: str) -> yaml.ScalarNode:
        # Our parser reads more into unquoted text than YAML does, so it needs more quotes.
        style = '"' if _NEEDS_DOUBLE_QUOTES.search(text) or parse_literal(text) != text else None
        return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)

    class Dumper(yaml.SafeDumper):
        pass

    Dumper.add_representer(str, represent_text)
    return yaml.dump(
        data,
        Dumper=Dumper,
        sort_keys=False,
        allow_unicode=True,
        default_flow_style=None,
        width=_NO_LINE_WRAP,
    )
