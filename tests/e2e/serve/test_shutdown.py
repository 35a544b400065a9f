"""When the client or the server goes, so does everything that was started."""
import json
import os
import signal

import pytest

from support import serve
from support.processes import named, status_field
from support.waiting import PATIENCE_S, wait_for

pytestmark = pytest.mark.unprivileged

STRAGGLERS = "setsid sleep 600 & sleep 600; true"


def busy_server(world):
    """It has a command, a child agent's piped process and an open question."""
    server = serve.start(world, human=[serve.DEFER])
    agent = server.open()
    agent.start_tool("bash", command=STRAGGLERS)
    agent.child().start("process/spawn", argv=["bash", "-c", STRAGGLERS])
    agent.start_tool("sandbox_request", access="write", path=world.outside)
    server.question()
    wait_for(lambda: len(named(world, "sleep")) == 4, "the commands to start")
    return server


@pytest.mark.parametrize("stream", ["stdin", "stdout"])
def test_nothing_is_left_once_the_client_closes_either_stream(box, stream):
    process = busy_server(box).process
    getattr(process, stream).close()
    assert (process.wait(PATIENCE_S), box.processes()) == (0, [])


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP], ids=lambda number: number.name)
def test_nothing_is_left_once_the_server_obeys_a_signal(box, number):
    process = busy_server(box).process
    process.send_signal(number)
    assert (process.wait(PATIENCE_S), box.processes()) == (128 + number, [])


@pytest.mark.parametrize("kill", [os.kill, os.killpg], ids=["server", "its-group"])
def test_nothing_survives_a_sigkill(any_box, kill):
    kill(busy_server(any_box).process.pid, signal.SIGKILL)
    wait_for(lambda: not any_box.processes(), "every process to end")


def test_unconfined_commands_end_too(world):
    server = serve.start(world, "--mode", "danger-full-access")
    server.open().start_tool("bash", command=STRAGGLERS)
    wait_for(lambda: len(named(world, "sleep")) == 2, "the command to start")
    server.process.kill()
    wait_for(lambda: not world.processes(), "every process to end")


def test_running_calls_are_answered_as_cancelled_when_input_ends(world, server, agent):
    call = agent.start_tool("bash", command="trap '' TERM; echo ready; sleep 600", stream=True).await_output("ready")
    assert (server.close(), server.stderr, world.processes()) == (0, "", [])
    assert call.result()["cancelled"]


def test_a_client_that_never_reads_again_does_not_keep_the_server(world, server, agent):
    agent.start("process/spawn", argv=["yes"]).await_output("y")
    server.process.stdin.close()
    assert (server.process.wait(PATIENCE_S), world.processes()) == (0, [])


def test_the_end_of_input_is_seen_behind_replies_that_nobody_reads(world, server, agent):
    world.write("file", bytes(4 << 20))
    agent.start("process/spawn", argv=["sleep", "600"])
    wait_for(lambda: named(world, "sleep"), "the command to start")
    before = world.processes()
    request = {"jsonrpc": "2.0", "method": "file/read", "params": {"agent": agent.id, "path": "file"}}
    server.process.stdin.write("".join(json.dumps({**request, "id": f"read {n}"}) + "\n" for n in range(8)).encode())
    wait_for(lambda: int(status_field(server.process.pid, "VmHWM").split()[0]) > 32 << 10
             and world.processes() == before, "the replies to pile up")
    server.process.stdin.close()
    assert (server.process.wait(PATIENCE_S), world.processes()) == (0, [])
