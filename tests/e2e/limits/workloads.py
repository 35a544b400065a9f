"""Commands that use much of one thing."""
from support.world import python

FILL = ["dd", "if=/dev/zero", "of=big", "bs=1M", "count=3"]
# Prints how many children it could have at once, and fails if that is not all 20.
FORK = python("""
import os, signal
made = 0
try:
    while made < 20:
        if os.fork() == 0:
            os.closerange(1, 3)
            signal.pause()
        made += 1
finally:
    print(made)
""")


def allocate(megabytes):
    return python(f"b'x' * ({megabytes} << 20)")
