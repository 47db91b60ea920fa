"""Writes a domain as the text of a file that loads as an equal domain."""

import json
import re
from pathlib import Path
from typing import Any, Final

from goap.formats.document import only_in_code, to_document
from goap.formats.files import check_size
from goap.formats.scalars import literal
from goap.model.domain import Domain
from goap.model.errors import GoapError

_UNFOLDED: Final = 2**30
_READ_ANOTHER_WAY: Final = re.compile("[`(,\n\x85\u2028\u2029]")


def dumps(domain: Domain, file: str) -> str:
    """YAML or JSON, as the name `file` ends."""
    document = to_document(domain)
    document.pop("observed", None)
    if callables := only_in_code(document):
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
        style = '"' if _READ_ANOTHER_WAY.search(data) or literal(data) != data else None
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
