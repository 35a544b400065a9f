"""Many calls, at once and in turn, and what is left after them."""
import os
import resource
from pathlib import Path

import pytest

from support import serve
from support.waiting import wait_for

from .outcomes import ok

pytestmark = pytest.mark.one_user


def descriptors(server):
    """Only root may list them, if the server has made itself undumpable."""
    try:
        return sorted(os.listdir(f"/proc/{server.process.pid}/fd"))
    except PermissionError:
        pytest.skip("needs root to list the server's descriptors")


def children(server):
    """Zombies too."""
    return Path(f"/proc/{server.process.pid}/task/{server.process.pid}/children").read_text().split()


def test_64_calls_are_in_flight_at_once(box):
    agent = serve.start(box).open()
    calls = [agent.start("process/spawn", argv=["sh", "-c", "echo ready; cat"]) for _ in range(64)]
    for call in calls:
        call.await_output("ready")
    for call in reversed(calls):
        call.write(str(call.id), end=True)
        assert (call.result()["exitCode"], call.output()) == (0, b"ready\n%d" % call.id)


def test_calls_of_every_kind_leave_no_descriptor_and_no_zombie(box):
    server = serve.start(box, human=[serve.DEFER] * 10)
    before = descriptors(server)
    for _ in range(10):
        agent = server.open()
        agent.status()
        finishing = [agent.start_tool("bash", command="echo hi; touch $O/new", stream=True),
                     agent.start_tool("bash", command="sleep 600", timeout=0.01),
                     agent.start_tool("bash", command="true", cwd="absent"),
                     agent.start_tool("write", path="file", content="a"), agent.start("file/read", path="absent"),
                     agent.start("process/spawn", argv=["no-such-program"]), agent.start("process/spawn", argv=["cat"])]
        finishing[-1].cancel()
        assert [call.result()["isError"] for call in finishing] == [True, True, True, False, True, True, True]
        agent.child().start("process/spawn", argv=["cat"]).write("abandoned")
        agent.start_tool("sandbox_request", access="write", path=box.outside)
        server.question()
        agent.request("agent/close")
    wait_for(lambda: (descriptors(server), children(server)) == (before, []), "descriptors and children to go")


def test_calls_beyond_the_descriptor_limit_fail_and_the_rest_go_on(world):
    agent = serve.start(world, under=["prlimit", "--nofile=64"]).open()
    calls = [agent.start("process/spawn", argv=["cat"]) for _ in range(24)]
    assert "Too many open files" in calls[-1].result()["error"]["message"]
    for call in calls:
        agent.server.start("process/write", call=call.id, data=serve.encode("hello"), end=True)
    assert {(call.result()["isError"], call.output()) for call in calls} == {(False, b"hello"), (True, b"")}
    assert ok(agent.bash("echo again")) == "again\n"


def test_no_shortage_of_descriptors_drops_a_rule_or_ends_the_server(world, server, agent):
    world.write("notes", "private words")
    world.write(".cordon.json", '{"hide": ["notes"]}')
    usual = resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE)
    opened = []
    for limit in range(4, 24):
        resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (limit, usual[1]))
        reply = server.start("agent/open").reply()
        opened += [serve.Agent(server, reply["result"]["agent"])] if "result" in reply else []
        assert "private words" not in str([each.start_tool("read", path="notes").reply() for each in opened[-1:]])
    resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, usual)
    assert opened and not any(each.request("policy/check", access="read", path="notes")["allowed"] for each in opened)
    assert ok(agent.bash("echo again")) == "again\n"


def test_a_server_that_inherits_an_ignored_sigchld_still_gets_statuses(world):
    agent = serve.start(world, under=["env", "--ignore-signal=CHLD"]).open()
    assert agent.bash("exit 3")["exitCode"] == 3 and "error" not in agent.status()
