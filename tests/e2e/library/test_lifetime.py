"""Waiting, aborting, and a host that dies."""
import pytest

from support.processes import named
from support.waiting import wait_for

pytestmark = pytest.mark.unprivileged

STRAGGLERS = ["bash", "-c", "setsid sleep 600 & sleep 600; true"]


def await_stragglers(world):
    wait_for(lambda: len(named(world, "sleep")) == 2, "the command to start")


def test_an_abort_ends_the_command_whenever_it_comes(box, installed):
    installed.call(box, "abort_wait").ok()
    assert box.processes() == []


def test_a_command_can_be_polled_waited_for_twice_or_freed_early(box, installed):
    installed.call(box, "await_end").ok()
    assert box.processes() == []


def test_nothing_survives_a_killed_host(box, installed):
    host = box.spawn(installed.argv(box, "describe_run", "--", *STRAGGLERS))
    await_stragglers(box)
    host.kill()
    wait_for(lambda: not box.processes(), "every process to end")


def test_a_fork_of_the_host_does_not_keep_the_command_alive(world, installed):
    host = world.spawn(installed.argv(world, "forking_host", "--", *STRAGGLERS))
    worker = int(host.stdout.readline())
    await_stragglers(world)
    host.kill()
    wait_for(lambda: world.processes() == [worker], "the command to end")
