"""No command outlives the processes that watch it."""
import os
import signal

import pytest

from support.processes import named, parent_of, wait_for_process
from support.result import parse_report
from support.waiting import wait_for
from support.world import finish

from .common import next_line

FAMILY = "setsid sleep 600 & (sleep 600 &); mkfifo fifo; tee fifo & echo ready; wait"


def start(box, script=FAMILY):
    child = box.spawn(box.argv(script, "--report", box.root / "report"))
    assert next_line(child.stdout) == "ready\n"
    wait_for(lambda: len(named(box, "sleep")) == 2, "the command's children")
    return child


def assert_all_end(box):
    wait_for(lambda: not box.processes(), "every process of the run to end")


def test_a_killed_supervisor_takes_the_command_with_it(box):
    child = start(box)
    child.kill()
    assert finish(child).code == -signal.SIGKILL
    assert_all_end(box)


def test_a_killed_keeper_takes_the_command_with_it_and_is_an_error(box):
    child = start(box)
    keeper = parent_of(wait_for_process(box, "tee"))
    while parent_of(keeper) != child.pid:
        keeper = parent_of(keeper)
    os.kill(keeper, signal.SIGKILL)
    result = finish(child)
    result.events = parse_report((box.root / "report").read_bytes())
    assert result.code == 137 and result.one("error")["code"] in result.err
    assert_all_end(box)


@pytest.mark.one_user
def test_a_command_gains_nothing_in_the_moment_after_the_supervisor_dies(box):
    script = 'echo ready; while :; do mkdir .pi || chmod 600 "$O/file" || : > "$O/new" || true; done 2> /dev/null'
    before = box.snapshot()
    for _ in range(10):
        child = box.spawn(box.argv(script))
        assert next_line(child.stdout) == "ready\n"
        child.kill()
        finish(child)
    assert_all_end(box)
    assert box.snapshot() == before


def test_the_command_holds_none_of_the_supervisors_descriptors(box):
    assert box.run("ls /proc/self/fd").ok() == box.host("ls /proc/self/fd")
