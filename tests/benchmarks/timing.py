"""One way to time a call, for us and for our peers."""

import time


def seconds_per_call(call, batches=5, batch_seconds=0.2):
    """(CPU seconds, result) of `call`, from the best of a few batches. Slow calls get fewer."""
    began = time.process_time()
    result = call()
    best = time.process_time() - began
    for _ in range(batches if best < 2 else 1):
        count = max(1, int(batch_seconds / max(best, 1e-6)))
        began = time.process_time()
        for _ in range(count):
            call()
        best = min(best or 1, (time.process_time() - began) / count)
    return best, result
