"""Pipes, the output callback and descriptors."""
import random

import pytest

from support.world import finish

pytestmark = pytest.mark.unprivileged


def test_taken_pipes_and_the_callers_descriptors_carry_the_streams(box, installed):
    result = installed.call(box, "taken_pipes")
    assert (result.code, result.out, result.err) == (0, "to stderr\n", "to stdout\n")


def test_the_callers_own_streams_are_the_default(world, installed):
    assert installed.run(world, "cat", input=b"typed\n").out == "typed\n"


def test_the_callback_gets_every_byte_of_each_stream(box, installed):
    first, second = random.randbytes(3 << 20), random.randbytes(1 << 20)
    box.write("first", first)
    box.write("second", second)
    result = installed.call(box, "stream_output", "--", "sh", "-c", "cat; cat first & cat second >&2; wait; exit 3")
    assert (result.code, result.stdout == first, result.stderr == second) == (3, True, True)


def test_the_callback_gets_output_while_the_command_runs(world, installed):
    world.host("mkfifo go")
    host = world.spawn(installed.argv(world, "stream_output", "--", "sh", "-c", "echo early; cat go"))
    assert host.stdout.readline() == b"early\n"
    world.host("echo late >go")
    assert finish(host).ok() == "late\n"


def test_no_descriptor_leaks_to_the_command_or_in_the_host(box, installed):
    assert installed.call(box, "host_descriptors").ok() == ""
