"""Nothing outlives a run, however it ends."""
import os
import random
import signal
import subprocess
import time

import pytest

from support.processes import named, parent_of, state_of, wait_for_process
from support.result import parse_report
from support.waiting import PATIENCE_S, wait_for
from support.world import finish, python

# Three ways to slip away: a background job, a new session, and a daemon that ignores signals and drops its streams.
STRAGGLERS = """
sleep 600 &
setsid sleep 600 &
(setsid bash -c "trap '' TERM HUP INT; exec sleep 600" </dev/null >/dev/null 2>&1 &)
read -r line
"""
# It is never the same process for long, so a killer that lists and then kills keeps missing it.
HOPPER = """
import os
if os.fork():
    os.wait()
else:
    for _ in range(100000):
        if os.fork():
            break
        os.setsid()
    else:
        print("outlived the run", flush=True)
    os._exit(0)
"""


def start_stragglers(world, *options):
    child = world.spawn(world.argv(STRAGGLERS, *options), stdin=subprocess.PIPE)
    wait_for(lambda: (len(named(world, "sleep")), len(named(world, "bash"))) == (3, 1), "the stragglers to start")
    return child


def wait_until_empty(world):
    wait_for(lambda: not world.processes(), "every process to end")


def test_nothing_is_left_when_cordon_returns(any_box):
    child = start_stragglers(any_box)
    child.stdin.write(b"go\n")
    assert (child.wait(PATIENCE_S), any_box.processes()) == (0, [])


def test_nothing_is_left_with_full_access(world):
    child = start_stragglers(world, "--mode", "danger-full-access")
    child.stdin.write(b"go\n")
    assert (child.wait(PATIENCE_S), world.processes()) == (0, [])


def test_a_process_that_keeps_changing_its_id_is_caught(any_box):
    assert any_box.run(python(HOPPER)).ok() == ""
    assert any_box.processes() == []


@pytest.mark.parametrize("kill", [os.kill, os.killpg], ids=["cordon", "its-group"])
def test_nothing_survives_a_sigkill(any_box, kill):
    child = start_stragglers(any_box)
    kill(child.pid, signal.SIGKILL)
    wait_until_empty(any_box)
    assert finish(child).code == -signal.SIGKILL


def test_a_stopped_command_does_not_survive_a_sigkill(box):
    child = box.spawn(box.argv("kill -STOP $$"))
    shell = wait_for_process(box, "bash")
    wait_for(lambda: state_of(shell) == "T", "the command to stop")
    child.kill()
    wait_until_empty(box)
    assert finish(child).code == -signal.SIGKILL


@pytest.mark.parametrize("kill", [os.kill, os.killpg], ids=["cordon", "its-group"])
def test_nothing_survives_a_sigkill_at_any_moment_of_the_start(box, kill):
    chance = random.Random(1)
    for _ in range(50):
        child = box.spawn(box.argv(["sh", "-c", "setsid sleep 600 & sleep 600"], "--quiet"))
        # Up to 50 ms, and mostly within the few that setting up takes.
        time.sleep(0.05 * chance.random() ** 4)
        kill(child.pid, signal.SIGKILL)
        assert finish(child).code == -signal.SIGKILL
    wait_until_empty(box)


def test_private_directories_go_after_a_sigkill(box):
    tmpdir = box.mkdir(box.outside / "tmp")
    child = box.spawn(box.argv("touch ~/f; exec sleep 600", "--strict"), env={"TMPDIR": tmpdir})
    wait_for_process(box, "sleep")
    child.kill()
    finish(child)
    wait_for(lambda: not any(tmpdir.iterdir()), "the private directories to go")


def test_killing_the_keeper_ends_everything_and_is_reported(any_box):
    report = any_box.outside / "report"
    child = start_stragglers(any_box, "--report", report)
    (shell,) = named(any_box, "bash")
    os.kill(parent_of(shell), signal.SIGKILL)
    assert (child.wait(PATIENCE_S), any_box.processes()) == (137, [])
    assert [event["code"] for event in parse_report(report.read_bytes())[1:]] == ["supervisor-died", 137]


def test_a_timeout_gives_124_and_leaves_nothing(any_box):
    script = "trap '' TERM; setsid sleep 600 & sleep 600"
    result = any_box.run(script, "--timeout", "0.2")
    assert (result.code, result.one("exit")["timedOut"], any_box.processes()) == (124, True, [])


def test_a_timeout_first_lets_every_process_clean_up(box):
    # Blocked from the start, the signal waits for the handler however slowly the machine gets there.
    source = """
import os, signal
os.fork()
signal.sigwait([signal.SIGTERM])
os.write(1, b"cleaned\\n")
"""
    result = box.run(python(source), "--timeout", "2", under=["env", "--block-signal=TERM"])
    assert (result.code, result.out) == (124, "cleaned\ncleaned\n")


def test_a_timeout_ends_a_stopped_command(box):
    assert box.run("kill -STOP $$", "--timeout", "0.2").code == 124


def test_a_command_that_ends_in_time_is_not_kept_waiting(box):
    result = box.run("exit 3", "--timeout", "3600")
    assert (result.code, result.one("exit")["timedOut"]) == (3, False)
