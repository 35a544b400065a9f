"""A call that blocks in the deputy stalls no other, and ends on a signal as the kernel's own wait would."""
import signal
import subprocess

import pytest

from support.processes import state_of, status_field, wait_for_process
from support.waiting import wait_for
from support.world import finish

from .common import next_line, snippet

# Each defines block(), which makes one call that waits, and release(), which lets that call succeed.
BLOCKERS = {
    "fifo": """
os.mkfifo("fifo")
def block():
    check(libc.open(b"fifo", os.O_WRONLY))
def release():
    os.open("fifo", os.O_RDONLY)
""",
    "connect": """
server, first, second = (socket.socket(socket.AF_UNIX) for _ in range(3))
server.bind("server")
server.listen(0)
first.connect("server")
def block():
    check(libc.connect(second.fileno(), struct.pack("H", socket.AF_UNIX) + b"server", 8))
def release():
    server.accept()
""",
    "send": """
server, client = (socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) for _ in range(2))
server.bind("server")
while attempt(client.sendto, b"x", socket.MSG_DONTWAIT, "server") == "ok":
    pass
def block():
    check(libc.sendto(client.fileno(), b"x", 1, 0, struct.pack("H", socket.AF_UNIX) + b"server", 8))
def release():
    while attempt(server.recv, 1, socket.MSG_DONTWAIT) == "ok":
        pass
""",
}
FORK_A_BLOCKED_CHILD = """
def fork_blocked():
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        os.write(writer, b"x")
        print(attempt(block), flush=True)
        os._exit(0)
    os.read(reader, 1)
    while open(f"/proc/{child}/stat").read().split()[2] not in "SD":
        os.sched_yield()
    return child
"""

pytestmark = pytest.mark.stages("namespaces-abi4", "landlock-abi4")
every_blocker = pytest.mark.parametrize("blocker", BLOCKERS)


def run(staged, blocker, source):
    return staged.run(snippet(BLOCKERS[blocker] + FORK_A_BLOCKED_CHILD + source)).ok()


@every_blocker
def test_other_calls_go_on_while_one_is_blocked(staged, blocker):
    assert run(staged, blocker, """
child = fork_blocked()
for n in range(100):
    os.mkdir(f"directory{n}")
print("went on", flush=True)
release()
os.wait()
""") == "went on\nok\n"


@every_blocker
def test_a_signal_interrupts_a_blocked_call(staged, blocker):
    assert run(staged, blocker, """
signal.signal(signal.SIGUSR1, lambda *_: None)
child = fork_blocked()
os.mkdir("taken-after-the-childs-call")
os.kill(child, signal.SIGUSR1)
os.wait()
""") == "EINTR\n"


@every_blocker
def test_a_restarting_handler_runs_and_the_call_goes_on(staged, blocker):
    assert run(staged, blocker, """
handled, wake_up = os.pipe2(0)
os.set_blocking(wake_up, False)
signal.set_wakeup_fd(wake_up)
signal.signal(signal.SIGUSR1, lambda *_: None)
signal.siginterrupt(signal.SIGUSR1, False)
child = fork_blocked()
os.mkdir("taken-after-the-childs-call")
os.kill(child, signal.SIGUSR1)
os.read(handled, 1)
release()
os.wait()
""") == "ok\n"


def test_a_blocked_call_can_be_stopped_and_continued(staged):
    assert run(staged, "fifo", """
child = fork_blocked()
os.mkdir("taken-after-the-childs-call")
os.kill(child, signal.SIGSTOP)
os.waitpid(child, os.WUNTRACED)
os.kill(child, signal.SIGCONT)
release()
os.wait()
""") == "ok\n"


def test_many_blocked_calls_all_finish(staged):
    script = "for n in {1..60}; do mkfifo $n; echo $n > $n & done; for n in {60..1}; do cat $n; done; wait"
    assert staged.run(script).ok().split() == [str(n) for n in range(60, 0, -1)]


@pytest.mark.parametrize("call", ["open('leased', 'w')", "os.truncate('leased', 0)"], ids=["open", "truncate"])
def test_waiting_for_a_lease_holder_stalls_nobody_else(staged, call):
    assert staged.run(snippet(FORK_A_BLOCKED_CHILD + f"""
def block():
    {call}
open("leased", "w").close()
lease = os.open("leased", os.O_RDONLY)
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGIO])
fcntl.fcntl(lease, fcntl.F_SETLEASE, fcntl.F_RDLCK)
fork_blocked()
signal.sigwait([signal.SIGIO])
os.mkdir("directory")
print("went on", flush=True)
fcntl.fcntl(lease, fcntl.F_SETLEASE, fcntl.F_UNLCK)
os.wait()
""")).ok() == "went on\nok\n"


def test_a_killed_caller_leaves_no_thread_behind(staged):
    source = BLOCKERS["fifo"] + FORK_A_BLOCKED_CHILD + """
def report(text):
    os.mkdir(text)
    print(text, flush=True)
    input()
report("idle")
children = [fork_blocked() for _ in range(10)]
report("blocked")
for child in children:
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
report("killed")
print(attempt(os.open, "fifo", os.O_WRONLY | os.O_NONBLOCK))
"""
    child = staged.spawn(staged.argv(snippet(source)), stdin=subprocess.PIPE)

    def threads():
        return int(status_field(child.pid, "Threads"))

    assert next_line(child.stdout) == "idle\n"
    idle = threads()
    child.stdin.write(b"\n")
    assert next_line(child.stdout) == "blocked\n" and threads() > idle
    child.stdin.write(b"\n")
    assert next_line(child.stdout) == "killed\n"
    wait_for(lambda: threads() == idle, "the deputy's threads to end")
    assert finish(child, b"\n").ok() == "ENXIO\n"


def test_terminating_cordon_ends_a_blocked_command(staged):
    child = staged.spawn(staged.argv("mkfifo fifo; exec tee fifo"))
    tee = wait_for_process(staged, "tee")
    wait_for(lambda: state_of(tee) in "SD", "tee to block")
    child.terminate()
    assert finish(child).code in (-signal.SIGTERM, 128 + signal.SIGTERM)
