"""--lifeline-fd: the command ends with whoever started it."""
import os
import socket

import pytest

from support.result import parse_report
from support.waiting import wait_for
from support.world import finish, python

pytestmark = pytest.mark.one_user
LINGER = "setsid sleep 1000 & echo ready; wait"
IGNORE_SIGTERM = """
import signal, time
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
print("ready", flush=True)
signal.sigwait([signal.SIGTERM])
print("asked", flush=True)
time.sleep(1000)
"""


def lifeline(world, kind="pipe"):
    """cordon's end and the caller's."""
    ends = os.pipe() if kind == "pipe" else [end.detach() for end in socket.socketpair()]
    return [world.cleanup.enter_context(open(end, mode, 0)) for end, mode in zip(ends, ("rb", "wb"))]


def start(world, theirs, command, *options):
    options = ["--lifeline-fd", theirs.fileno(), "--report", world.root / "report", "--quiet", *options]
    return world.spawn(world.argv(command, *options), pass_fds=[theirs.fileno()])


def last_event(world):
    return parse_report((world.root / "report").read_bytes())[-1]


@pytest.mark.parametrize("kind", ["pipe", "socket"])
@pytest.mark.parametrize("cut", [lambda end: end.close(), lambda end: end.write(b"x")], ids=["closed", "written to"])
def test_cutting_it_ends_the_command_and_all_that_it_started(box, kind, cut):
    theirs, ours = lifeline(box, kind)
    child = start(box, theirs, LINGER)
    assert child.stdout.readline() == b"ready\n"
    cut(ours)
    assert finish(child).code != 0
    event = last_event(box)
    assert (event["event"], event["aborted"], event["timedOut"]) == ("exit", True, False)
    wait_for(lambda: not box.processes(), "the command's children to end")


def test_it_ends_an_unconfined_command_too(world):
    theirs, ours = lifeline(world)
    child = start(world, theirs, LINGER, "--mode", "danger-full-access")
    assert child.stdout.readline() == b"ready\n"
    ours.close()
    assert finish(child).code != 0 and last_event(world)["aborted"]
    wait_for(lambda: not world.processes(), "the command's children to end")


def test_the_command_is_asked_to_end_and_then_killed(world):
    theirs, ours = lifeline(world)
    child = start(world, theirs, python(IGNORE_SIGTERM))
    assert child.stdout.readline() == b"ready\n"
    ours.close()
    assert finish(child).out == "asked\n" and last_event(world)["aborted"]


def test_one_that_is_cut_from_the_start_ends_the_command(box):
    theirs, ours = lifeline(box)
    ours.close()
    assert finish(start(box, theirs, ["sleep", "1000"])).code != 0 and last_event(box)["aborted"]


def test_while_it_holds_the_command_runs_to_its_own_end_and_does_not_have_it(box):
    theirs, _ = lifeline(box)
    script = f"[ -e /proc/self/fd/{theirs.fileno()} ] && exit 9; exit 7"
    assert box.call(script, pass_fds=[theirs.fileno()]).code == 9
    assert finish(start(box, theirs, script)).code == 7 and not last_event(box).get("aborted")


@pytest.mark.parametrize("words", ["9", "0 < <(:)", '9 9< "$O/file"', "9 9< /dev/null", "-1", "three"])
def test_anything_but_an_open_pipe_or_socket_is_refused(world, words):
    assert "--lifeline-fd" in world.call(f'"$CORDON" run --lifeline-fd {words} -- echo').failed_with("usage")
