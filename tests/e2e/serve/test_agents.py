"""Many agents and their children share one server."""
import pytest

from support import serve
from support.processes import named
from support.waiting import wait_for

from .outcomes import failed, ok

pytestmark = pytest.mark.unprivileged


def sleeper(agent):
    return agent.start_tool("bash", command="echo ready; exec sleep 600", stream=True).await_output("ready")


def test_each_agent_writes_only_its_own_workspace(box):
    server = serve.start(box)
    places = [box.mkdir(box.home / name) for name in "abcd"]
    script = f"for place in {box.home}/[a-d]; do touch $place/from-${{PWD##*/}}; done"
    box.host(script + f"; rm {box.home}/[a-d]/*")
    agents = [server.open(workspace=place) for place in places]
    calls = [each.start_tool("bash", command=script) for agent in agents for each in (agent, agent.child())]
    assert [len(call.result()["denials"]) for call in calls] == [3] * 8
    assert [[path.name for path in place.iterdir()] for place in places] == [[f"from-{name}"] for name in "abcd"]


def test_a_child_has_its_parents_workspace_and_configuration(world, server):
    parent = server.open(workspace=world.outside, config={"env": {"GIVEN": "yes"}})
    assert ok(parent.child().child().bash("echo $PWD $GIVEN")) == f"{world.outside} yes\n"
    for own in ({"workspace": "."}, {"config": {}}, {"files": []}):
        assert server.start("agent/open", parent=parent.id, **own).error().code == -32602


def test_mode_and_reject_all_hold_for_the_family_and_no_other(server, agent):
    child, stranger = agent.child(), server.open()
    assert child.request("agent/setMode", mode="read-only") == {}
    assert agent.request("agent/setRejectAll", rejectAll=True) == {}
    for member in (agent, child, child.child()):
        outcome = member.bash("touch made")
        assert (outcome["mode"], member.status()["rejectAll"]) == ("read-only", True)
        assert "reject-all" in failed(outcome)
    assert stranger.bash("touch made")["exitCode"] == 0 and not stranger.status()["rejectAll"]


def test_only_a_narrower_mode_cancels_running_calls(agent):
    call = agent.child().start("process/spawn", argv=["cat"])
    agent.request("agent/setMode", mode="danger-full-access")
    wide = sleeper(agent)
    agent.request("agent/setMode", mode="workspace-write")
    assert (wide.result()["cancelled"], wide.result()["mode"]) == (True, "danger-full-access")
    call.write("still here")
    call.await_output("still here")
    agent.request("agent/setMode", mode="read-only")
    assert call.result()["cancelled"]


def test_turns_leave_running_calls_alone(agent):
    call = agent.start("process/spawn", argv=["cat"])
    assert agent.request("turn/start", instruction="go") == agent.request("turn/end", reply="done") == {}
    call.write("still here", end=True)
    assert (call.result()["exitCode"], call.output()) == (0, b"still here")


def test_closing_an_agent_ends_its_descendants_and_their_calls(world, server, agent):
    child, sibling = agent.child(), agent.child()
    closed = [child, child.child()]
    calls, spared = [sleeper(each) for each in closed], [sleeper(agent), sleeper(sibling)]
    assert child.request("agent/close") == {}
    assert all(call.result()["cancelled"] for call in calls)
    assert [each.start("agent/status").error().code for each in closed] == [-32602] * 2
    wait_for(lambda: len(named(world, "sleep")) == 2, "their commands to end")
    assert ok(sibling.bash("echo open")) == "open\n" and not any(call.done for call in spared)

    agent.request("agent/close")
    assert all(call.result()["cancelled"] for call in spared)
    assert server.open().id not in [each.id for each in (agent, sibling, *closed)]


def test_agents_nest_deeply_but_not_without_end(server, agent):
    last = agent
    with pytest.raises(serve.RpcError, match="nested 64 deep"):
        for _ in range(65):
            last = last.child()
    assert ok(last.bash("echo deep")) == "deep\n"
    agent.request("agent/close")
    assert last.start("agent/status").error().code == -32602
