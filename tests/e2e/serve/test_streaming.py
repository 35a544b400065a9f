"""Streamed output is exact, and waits for a client that does not read."""
import os
import random

import pytest

from support import serve
from support.processes import at_work, status_field
from support.waiting import wait_for
from support.world import python, shell

from .outcomes import ok

pytestmark = pytest.mark.unprivileged

MEMORY_BOUND_KIB = 16 << 10
# Copies a file to its output, and notes how far it had come when the pipe first stayed full.
UNTIL_FULL = """
import os, select
data, sent = open("data", "rb").read(), 0
os.set_blocking(1, False)
while sent < len(data):
    if select.select([], [1], [], 0.2)[1]:
        sent += os.write(1, data[sent:sent + 65536])
    elif not os.path.lexists("stalled"):
        os.symlink(str(sent), "stalled")
"""


def peak_kib(server):
    return int(status_field(server.process.pid, "VmHWM").split()[0])


def start_until_full(world, agent, data):
    world.write("data", data)
    call = agent.start_tool("bash", command=shell(python(UNTIL_FULL)), stream=True)
    wait_for((world.ws / "stalled").is_symlink, "the command's pipe to fill")
    return call


def test_streams_of_parallel_calls_arrive_byte_for_byte_before_their_outcomes(box):
    server = serve.start(box)
    agent = server.open()
    contents = [random.randbytes(size) for size in (0, 1, 2, 65537, 1 << 20)]
    for index, content in enumerate(contents):
        box.write(str(index), content)
    calls = [agent.start_tool("bash", command=f"cat {index} & cat {4 - index} >&2; wait", stream=True)
             for index in range(5)]
    for index, call in enumerate(calls):
        ok(call.result())
        assert (call.output(), call.output("stderr")) == (contents[index], contents[4 - index])
        later = server.messages[server.messages.index(call.reply()):]
        assert all(message.get("params", {}).get("call") != call.id for message in later)


def test_the_streams_can_be_reopened_by_name(box):
    call = serve.start(box).open().start_tool("bash", command="echo 1 >/dev/stdout; echo 2 >/dev/stderr", stream=True)
    assert (call.result()["exitCode"], call.output(), call.output("stderr")) == (0, b"1\n", b"2\n")


def test_output_waits_for_the_client_and_none_is_lost(world, agent):
    data = random.randbytes(8 << 20)
    call = start_until_full(world, agent, data)
    assert int(os.readlink(world.ws / "stalled")) < 2 << 20
    ok(call.result())
    assert call.output() == data


def test_a_call_can_be_cancelled_while_the_client_does_not_read(world, server, agent):
    call = start_until_full(world, agent, bytes(8 << 20))
    os.write(server.process.stdin.fileno(), b'{"jsonrpc":"2.0","method":"cancel","params":{"call":%d}}\n' % call.id)
    wait_for(lambda: at_work(world) == [server.process.pid], "the command to end")
    assert call.result()["cancelled"]


def test_output_that_is_not_streamed_is_cut_to_its_end(server, agent):
    notice, rest = ok(agent.bash("head -c 100000000 /dev/zero; seq 20000")).split("\n", 1)
    numbers = "".join(f"{number}\n" for number in range(1, 20001))
    assert rest == numbers[-64 * 1024:] and str(100000000 + len(numbers) - len(rest)) in notice
    assert peak_kib(server) < MEMORY_BOUND_KIB


def test_a_gigabyte_streams_in_bounded_memory(server, agent):
    agent.start("process/spawn", argv=["head", "-c", str(1 << 30), "/dev/zero"])
    total, marker = 0, b'"data":"'
    with open(server.process.stdout.fileno(), "rb", buffering=1 << 20, closefd=False) as lines:
        for line in lines:
            if b'"result"' in line[:64]:
                break
            if (start := line.find(marker, 0, 128)) >= 0:
                total += (line.rindex(b'"') - start - len(marker)) // 4 * 3 - line[-8:].count(b"=")
    assert total == 1 << 30
    assert peak_kib(server) < MEMORY_BOUND_KIB
