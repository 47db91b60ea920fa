"""Events and messages as JSON-ready data, and back.

The fields of the dataclasses are the schema: their annotations are turned, once, into functions
that write them, and functions that read and check them. A field is left out while it has its
default, and unknown keys are ignored, so either side may add fields. Apart from domains, which
are written once, each value stands alone.
"""

from goap.history.codec.decoding import Decoder
from goap.history.codec.encoding import Encoder, to_json_line

__all__ = ["Decoder", "Encoder", "to_json_line"]
