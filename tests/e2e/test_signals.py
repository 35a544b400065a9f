"""Signals reach the command exactly once, and the command's reach nothing outside."""
import os
import signal

import pytest

from support import hosts
from support.processes import state_of, wait_for_process
from support.waiting import wait_for
from support.world import finish, python

CATCHABLE = ("SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2", "SIGALRM", "SIGWINCH", "SIGRTMIN")
SIGNAL_STATE = ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]


def start_logger(world, *options, launcher=(), under=()):
    child = world.spawn(world.argv([*launcher, world.toolbox.program("log_signals")], *options), under=under)
    assert child.stdout.readline() == b"ready\n"
    return child


def assert_each_arrives_once(child, send, names=CATCHABLE):
    for number in (getattr(signal, name) for name in names):
        send(child.pid, number)
        assert child.stdout.readline() == b"signal %d\n" % number
    # Signals are forwarded in order, so a second copy of any would come before this one.
    child.send_signal(signal.SIGRTMAX)
    result = finish(child)
    assert (result.code, result.out) == (7, "")


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["to-cordon", "to-its-group"])
def test_a_signal_arrives_once(any_box, send):
    assert_each_arrives_once(start_logger(any_box), send)


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["to-cordon", "to-its-group"])
def test_a_signal_arrives_once_at_a_command_in_a_group_of_its_own(box, send):
    assert_each_arrives_once(start_logger(box, launcher=["setsid"]), send)


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["to-cordon", "to-its-group"])
def test_a_signal_arrives_once_with_full_access(world, send):
    assert_each_arrives_once(start_logger(world, "--mode", "danger-full-access"), send)


def test_a_signal_to_the_group_arrives_once_however_early(box):
    # Holding up each of cordon's forks lets the command get ahead of it, as a busy machine would.
    slow_forks = [hosts.need_program("strace"), "-DDD", "-qq", "-o", os.devnull, "-e", "trace=clone",
                  "-e", "inject=clone:delay_enter=100000"]
    assert_each_arrives_once(start_logger(box, under=slow_forks), os.killpg, ["SIGRTMIN"])


@pytest.mark.parametrize("number, status", [(signal.SIGTERM, 143), (signal.SIGHUP, 129), (signal.SIGINT, -2)],
                         ids=["SIGTERM", "SIGHUP", "SIGINT"])
def test_a_fatal_signal_ends_the_run_and_only_sigint_kills_cordon_too(box, number, status):
    child = box.spawn(box.argv(["sleep", "600"]))
    wait_for_process(box, "sleep")
    child.send_signal(number)
    assert finish(child).code == status


@pytest.mark.parametrize("settings", [
    [], ["--ignore-signal=INT,HUP,PIPE"], ["--block-signal=TERM,USR1,CHLD"], ["--ignore-signal=CHLD"],
], ids=" ".join)
def test_the_signal_mask_and_ignored_signals_are_inherited(any_box, settings):
    launcher = ["env", *settings]
    assert any_box.run(SIGNAL_STATE, under=launcher).ok() == any_box.host(SIGNAL_STATE, under=launcher)


def test_a_command_under_nohup_survives_a_hang_up(box):
    child = box.spawn(box.argv("trap 'echo alive; exit' USR1; echo ready; sleep 600 & wait"), under=["nohup"])
    assert child.stdout.readline() == b"ready\n"
    os.killpg(child.pid, signal.SIGHUP)
    child.send_signal(signal.SIGUSR1)
    assert finish(child).out == "alive\n"


def test_a_stopped_command_goes_on_when_cordon_is_continued(box):
    child = box.spawn(box.argv("kill -STOP $$; echo resumed"))
    shell = wait_for_process(box, "bash")
    wait_for(lambda: state_of(shell) == "T", "the command to stop")
    child.send_signal(signal.SIGCONT)
    assert finish(child).ok() == "resumed\n"


def test_the_command_can_signal_its_own_children(any_box):
    assert any_box.run("sleep 600 & kill -KILL $!; wait $! || echo $?").ok() == "137\n"


def test_a_host_process_cannot_be_signalled(any_box):
    if any_box.backend == "landlock":
        hosts.need_landlock(6)
    victim = any_box.spawn([any_box.toolbox.program("log_signals")])
    assert victim.stdout.readline() == b"ready\n"
    any_box.denies(f"kill -{signal.SIGRTMIN} {victim.pid}", says="No such process|Operation not permitted")
    victim.send_signal(signal.SIGRTMAX)
    assert finish(victim).out == f"signal {signal.SIGRTMIN}\n"


def test_signalling_its_own_group_does_not_reach_the_commands_caller(any_box):
    hosts.need_landlock(6)
    caller = ["bash", "-c", 'trap "echo caller hit" USR1; "$@"; echo done', "-"]
    command = python("import os, signal as s; s.signal(s.SIGUSR1, s.SIG_IGN); os.kill(0, s.SIGUSR1)")
    assert any_box.host(command, under=caller) == "caller hit\ndone\n"
    assert any_box.run(command, under=caller).ok() == "done\n"


def test_the_command_cannot_kill_its_keeper(any_box):
    if any_box.backend == "landlock":
        hosts.need_landlock(6)
    result = any_box.run("kill -KILL $PPID || true; echo x > new; echo alive")
    assert (result.ok(), result.all("error")) == ("alive\n", [])
