"""Fuzzes one parser with atheris, which is installed apart: `pip install atheris`.

    python -m tests.fuzz.run SUBJECT FOLDER [-max_total_time=120] [other libFuzzer options]

FOLDER keeps the corpus between runs, and any input that fails. Add that to `test_findings.py`.
"""

import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["goap"]):
    import goap.formats.json_parser
    import goap.formats.yaml_parser  # noqa: F401 - or it would be imported later, unwatched.
    from tests.fuzz.subjects import SUBJECTS, WORDS, seeds


def main(name, folder, *options):
    corpus = Path(folder) / name
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds(SUBJECTS[name])):
        (corpus / f"seed{number}").write_bytes(seed)
    words = corpus.with_suffix(".dict")
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in WORDS)
    words.write_text("".join(f'"{word}"\n' for word in escaped))
    limits = [f"-dict={words}", "-timeout=20", "-rss_limit_mb=1500", f"-artifact_prefix={corpus}-"]
    atheris.Setup([sys.argv[0], str(corpus), *limits, *options], SUBJECTS[name])
    atheris.Fuzz()


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in SUBJECTS:
        sys.exit(f"{__doc__}\nSubjects: {', '.join(SUBJECTS)}")
    main(*sys.argv[1:])
