"""The start of a command, which in a session goes on beside the making of its policy and beside other commands."""
import contextlib
import os
import pty
import signal

import pytest

from support import hosts
from support.terminal import Terminal
from support.waiting import wait_for
from support.world import finish, python

from .sessions import Session, living

pytestmark = pytest.mark.unprivileged


def blocked_signals(pid):
    with open(f"/proc/{pid}/status") as status:
        return next(int(line.split()[1], 16) for line in status if line.startswith("SigBlk"))


@pytest.mark.parametrize("in_session", [False, True])
def test_ctrl_c_while_the_policy_is_made_runs_nothing(world, in_session):
    walk = ["--hide", "/usr/**/nothing"]
    argv = Session(world, *walk).argv("echo ran") if in_session else world.argv("echo ran", *walk)
    earlier = set(world.processes())
    child = world.spawn(argv)

    def is_walking(pid):
        with contextlib.suppress(OSError):
            return (any(os.readlink(f"/proc/{pid}/fd/{fd}").startswith("/usr") for fd in os.listdir(f"/proc/{pid}/fd"))
                    and not blocked_signals(pid) & 1 << signal.SIGINT - 1)

    wait_for(lambda: any(map(is_walking, set(world.processes()) - earlier)), "a walk that can be interrupted")
    os.killpg(child.pid, signal.SIGINT)
    result = finish(child)
    assert (result.code, result.out) == (-signal.SIGINT, "")


def test_commands_that_nothing_keeps_apart_do_not_run_together(world):
    hosts.need_backend(world, "namespaces")
    session = Session(world, "--no-proc", env={"CORDON_LANDLOCK_ABI": 0})
    session.leave("job")
    assert "kept apart" in session.run("echo ran").failed_with("session-failed")


@pytest.mark.backends("namespaces")
def test_a_running_commands_keeper_does_not_show_cordons_arguments(box):
    show = python("import os; print('secret' in open(f'/proc/{os.getppid()}/cmdline').read())")
    assert box.run(show, "--env", "KEY=secret").ok() == "True\n"
    assert Session(box).run(show, "--env", "KEY=secret").ok() == "False\n"


def test_a_quiet_command_leaves_a_jobs_warning_for_the_next(world):
    session = Session(world)
    world.host("mkfifo go")
    session.run("ln -s /bin/sh job; ./job -c 'cat go; git init -q b; git -C b config core.fsmonitor ./x' "
                ">/dev/null 2>&1 &").ok()
    world.host("echo > go")
    wait_for(lambda: not living(world, "sandbox-keeper") and not living(world, "cordon"), "the job's supervisor to end")
    assert world.call(session.argv("true")).err == ""
    assert "core.fsmonitor" in world.cordon("session", "stop", "dev").err


def test_the_controlling_terminal_is_replaced_although_input_is_another(world):
    session = Session(world)
    master, slave = pty.openpty()
    world.cleanup.callback(os.close, master)
    world.cleanup.callback(os.close, slave)
    os.chown(os.ttyname(slave), world.account.uid, -1)
    show = "stat -Lc %d:%i /proc/self/fd/2"
    script = f'{show}; "$@" <{os.ttyname(slave)}'
    terminal = Terminal(world, ["bash", "-c", script, "-", *session.argv(show)])
    assert terminal.wait() == 0
    outside, inside = terminal.transcript.split()
    assert outside != inside


def test_a_caller_that_ignores_its_children_still_gets_the_status(box):
    assert Session(box).run("exit 7", under=["env", "--ignore-signal=CHLD"]).code == 7
