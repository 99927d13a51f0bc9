"""Keeps clusters that run side by side from starting JVMs at once, which would make a timed start slow."""

import threading
import time

SPAN_MS = 2000
STEP_MS = 100

lock = threading.Lock()
booked: list[int] = []  # When each timed start is due, in Unix milliseconds.


def is_free(at_ms: int) -> bool:
    return all(abs(at_ms - other) >= SPAN_MS for other in booked)


def book(earliest_ms: int, offsets_ms: list[int], step_ms: int) -> int:
    """The first time 0, in steps from the earliest, at which starts at these offsets meet nobody else's."""
    with lock:
        zero_ms = earliest_ms
        while not all(is_free(zero_ms + offset) for offset in offsets_ms):
            zero_ms += step_ms or STEP_MS
        booked.extend(zero_ms + offset for offset in offsets_ms)
        return zero_ms


def wait_for_gap() -> None:
    """Returns when work that is not timed can start a JVM without disturbing a timed start."""
    while not is_free(round(time.time() * 1000)):
        time.sleep(STEP_MS / 1000)
