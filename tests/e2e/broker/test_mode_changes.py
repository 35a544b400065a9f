"""The user switches the mode of a running agent."""
import pytest

from support import serve

from .common import (FULL, WRITE_OUTSIDE, can, denied, deny, earn_grant, more, ok, open_agent, request,
                     start_escalation, untouched, user_config)

pytestmark = pytest.mark.unprivileged

LONG = "echo up; until [ -e go ]; do sleep 0.01; done"


def switch(agent, mode):
    agent.request("agent/setMode", mode=mode)


def test_it_applies_to_the_whole_family_from_the_next_call(box):
    agent = open_agent(box, None)
    family, stranger = [agent, agent.child(), agent.child().child()], agent.server.open()
    for mode, expected in (("read-only", [False, False]), (FULL, [True, True]), ("workspace-write", [True, False])):
        switch(agent, mode)
        for member in family:
            assert [can(member, "write", path) for path in ("new", box.outside / "file")] == expected
        assert stranger.bash("true")["mode"] == "workspace-write"


def test_it_beats_files_and_options_and_the_status_says_which_decided(world):
    def mode_of(agent):
        return agent.status()["mode"], agent.status()["modeSource"]

    assert mode_of(open_agent(world, None)) == ("workspace-write", "default")
    world.write(user_config(world), '{"mode": "read-only", "hide": ["~/.gitconfig"]}')
    assert mode_of(open_agent(world, None)) == ("read-only", str(user_config(world)))
    agent = open_agent(world, None, "--mode", "workspace-write")
    assert mode_of(agent) == ("workspace-write", "--mode")
    switch(agent, FULL)
    assert mode_of(agent) == (FULL, "switched") and can(agent, "read", world.home / ".gitconfig")
    switch(agent, "workspace-write")
    assert not can(agent, "read", world.home / ".gitconfig")


def test_an_unknown_mode_changes_nothing(world):
    agent = open_agent(world, None)
    assert agent.start("agent/setMode", mode="full").error().code == -32602
    assert deny(world, agent)["mode"] == "workspace-write"


def test_narrowing_cancels_the_calls_that_have_more_and_no_others(world):
    agent = open_agent(world, "allow-all", "--mode", "read-only")
    modest = agent.start_tool("bash", command=LONG, stream=True).await_output("up")
    switch(agent, FULL)
    wide = [agent.child().start_tool("bash", command=LONG, stream=True).await_output("up"),
            agent.start("process/spawn", argv=["sh", "-c", LONG]).await_output("up")]
    switch(agent, "workspace-write")
    assert all(call.result()["cancelled"] for call in wide)
    world.write("go")
    ok(modest.result())


def test_narrowing_cancels_an_approved_command(world):
    agent = open_agent(world, "allow-all")
    command = f"{WRITE_OUTSIDE} && echo up && sleep 60"
    denied(agent.bash(command))
    call = agent.start_tool("bash", command=command, stream=True, **more()).await_output("up")
    switch(agent, "read-only")
    assert call.result()["cancelled"]


def test_narrowing_withdraws_questions(world):
    agent = open_agent(world, "human", human=[serve.DEFER] * 2)
    calls = [start_escalation(agent.child()), agent.start_tool("sandbox_request", access="write", path=world.outside)]
    questions = [agent.server.question() for _ in calls]
    switch(agent, "read-only")
    assert all(call.result()["cancelled"] for call in calls) and all(question.withdrawn for question in questions)
    questions[0].answer("allow")
    questions[1].answer("allow-session")
    deny(world, agent)
    assert untouched(world)


def test_read_only_ends_grants_and_allowed_writes_for_good_but_not_allowed_reads(world):
    key = world.write(world.home / ".ssh/id_rsa")
    granted, allowed = world.mkdir(world.outside / "granted"), world.mkdir(world.outside / "allowed")
    agent = open_agent(world, "allow-all", human=["allow-session"] * 2)
    child = agent.child()
    earn_grant(child, granted)
    ok(request(agent, "write", allowed))
    ok(request(agent, "read", key))
    for mode in ("read-only", "workspace-write"):
        switch(agent, mode)
        assert [can(child, "write", granted / "new"), can(child, "write", allowed / "new")] == [False, False]
        assert can(child, "read", key)


def test_read_only_treats_a_saved_write_alike_in_this_session_and_the_next(world):
    agent = open_agent(world, None, human=["allow-save"])
    ok(request(agent, "write", world.outside))
    for each in (agent, open_agent(world, None)):
        switch(each, "read-only")
        assert not can(each, "write", world.outside / "file")
        switch(each, "workspace-write")
        assert can(each, "write", world.outside / "file")


@pytest.mark.parametrize("mode", ["workspace-write", FULL])
def test_the_same_or_a_wider_mode_ends_nothing(world, mode):
    agent = open_agent(world, "allow-all")
    earn_grant(agent, world.outside)
    call = agent.start_tool("bash", command=LONG, stream=True).await_output("up")
    switch(agent, mode)
    world.write("go")
    ok(call.result())
    assert agent.status()["grants"] == [str(world.outside)]
