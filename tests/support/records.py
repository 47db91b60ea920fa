"""Search records as another process receives them."""

import json

from goap.agent.events import Decided, Reason
from goap.history.codec import Decoder, Encoder
from goap.model.declarations import SelectionRule
from goap.search.decision import Decision


def encode_record(record):
    """Return the JSON data of a decision that holds only `record`, under the key "G"."""
    decision = Decision(SelectionRule.UTILITY, ())
    event = Decided(0.0, "Ada", Reason.NO_PLAN, "", {}, decision, {"G": record})
    return json.loads(json.dumps(Encoder().encode(event), allow_nan=False))


def round_trip(record):
    return Decoder().event(encode_record(record)).searches["G"]
