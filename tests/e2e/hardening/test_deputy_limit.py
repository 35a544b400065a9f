"""A command cannot make the deputy hold threads without end."""
import pytest

from supervisor.common import snippet

BLOCK_IN_MANY_THREADS = """
threading.stack_size(1 << 18)
os.mkfifo("fifo")
refused = threading.Event()

def block():
    if attempt(os.open, "fifo", os.O_WRONLY) != "ok":
        refused.set()

threads = [threading.Thread(target=block) for _ in range(1100)]
for thread in threads:
    thread.start()
if sys.argv[1] == "confined":
    refused.wait()
os.open("fifo", os.O_RDONLY)
for thread in threads:
    thread.join()
os.unlink("fifo")
print("refused" if refused.is_set() else "all opened")
"""


@pytest.mark.one_user
@pytest.mark.backends("landlock")
def test_the_deputy_waits_for_only_so_many_calls_and_recovers(box):
    # With descriptors to spare, only the deputy's own limit can refuse a call.
    roomy = ["prlimit", "--nofile=4096"]
    assert box.host(snippet(BLOCK_IN_MANY_THREADS, "bare"), under=roomy) == "all opened\n"
    assert box.run(snippet(BLOCK_IN_MANY_THREADS, "confined"), under=roomy).ok() == "refused\n"
