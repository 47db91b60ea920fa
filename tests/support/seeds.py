"""How many random cases a property test tries."""

import os


def seeds(count):
    """The first two fifths of them, for a quick run; all of them with GOAP_THOROUGH set."""
    return range(count if os.environ.get("GOAP_THOROUGH") else count * 2 // 5)
