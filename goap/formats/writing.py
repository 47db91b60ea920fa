"""Writes a domain as the text of a file that loads as an equal domain."""

import json
from pathlib import Path

from goap.formats.document import to_document
from goap.model.domain import Domain
from goap.model.errors import GoapError

_UNFOLDED = 2**30


def dumps(domain: Domain, file: str) -> str:
    """YAML or JSON, as the name `file` ends."""
    document = to_document(domain)
    if callables := document.get("callables"):
        names = ", ".join(f"{name}()" for name in callables)
        raise GoapError(f"{file}: a file cannot hold the Python callables {names}")
    match Path(file).suffix.lower():
        case ".json":
            return json.dumps(document, indent=2, ensure_ascii=False) + "\n"
        case ".yaml" | ".yml":
            import yaml

            return yaml.safe_dump(
                document,
                sort_keys=False,
                allow_unicode=True,
                default_flow_style=None,
                width=_UNFOLDED,
            )
        case _:
            raise GoapError(f"{file}: the name must end in .yaml or .json")
