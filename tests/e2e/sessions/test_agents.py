"""Each agent of a server has a session."""
import os
import signal

import pytest

from broker.common import earn_grant, ok, open_agent
from support import serve
from support.processes import named

from .sessions import await_end, await_job, client, job, living, server

pytestmark = pytest.mark.unprivileged


def leave(world, agent, name):
    assert agent.bash(job(name))["background"]
    await_job(world, name)


def test_a_server_answers_the_agents_later_calls_and_no_other_agent(box):
    agent = serve.start(box).open()
    port = agent.bash(f"{server()} loud")["text"]
    assert [agent.bash(client("tcp", port))["text"] for _ in range(3)] == ["hello\n"] * 3
    assert agent.child().bash(client("tcp", port))["isError"]
    assert agent.server.open().bash(client("tcp", port))["isError"]


def test_a_cancelled_call_takes_only_its_own_jobs(box):
    agent = serve.start(box).open()
    leave(box, agent, "older")
    call = agent.start_tool("bash", command=f"{job('newer')}; wait")
    await_job(box, "newer")
    call.cancel()
    assert call.result()["cancelled"]
    assert living(box, "older") and not living(box, "newer")


ENDS = {"close": lambda agent: agent.request("agent/close"), "exit": lambda agent: agent.server.close(),
        "kill": lambda agent: agent.server.process.kill(),
        "narrower mode": lambda agent: agent.request("agent/setMode", mode="read-only"),
        "configuration": lambda agent: agent.request("agent/configure")}


@pytest.mark.parametrize("end", ENDS)
def test_jobs_end_with_the_agent_or_its_rules(box, end):
    agent = serve.start(box).open()
    leave(box, agent, "job")
    leave(box, agent.child(), "childs")
    ENDS[end](agent)
    await_end(box, "job")
    await_end(box, "childs")
    if end in ("exit", "kill"):
        await_end(box)


def test_a_call_under_way_at_a_new_configuration_leaves_no_job(box):
    box.host("mkfifo go")
    agent = serve.start(box).open()
    call = agent.start_tool("bash", command=f"{job('job')}; read -r <go")
    await_job(box, "job")
    agent.request("agent/configure")
    box.host("echo >go")
    assert call.result()["exitCode"] == 0 and not living(box, "job")


def test_a_wider_mode_leaves_jobs_running_with_what_they_had(box):
    agent = serve.start(box).open()
    leave(box, agent, "job")
    agent.request("agent/setMode", mode="danger-full-access")
    leave(box, agent, "unconfined")
    assert living(box, "job")
    agent.request("agent/setMode", mode="workspace-write")
    await_end(box, "unconfined")


def test_a_grant_reaches_no_older_job_and_its_own_end_with_it(box):
    box.host("mkfifo go")
    agent = open_agent(box, "allow-all")
    leave(box, agent, "older")
    ok(agent.bash('(read -r <go; touch "$O/old"; echo >go) &'))
    earn_grant(agent, box.outside)
    ok(agent.bash('touch "$O/new"; echo >go; read -r <go'))
    assert not (box.outside / "old").exists()
    assert "will end when its grant does" in agent.bash(job("granted"))["notes"]
    await_job(box, "granted")
    agent.request("turn/end")
    await_end(box, "granted")
    assert living(box, "older")


def test_an_escalated_call_leaves_nothing(box):
    agent = open_agent(box, "allow-all")
    command = f'{job("job")}; touch "$O/new"'
    assert agent.bash(command)["isError"]
    older = await_job(box, "job")
    ok(agent.bash(command, sandbox_permissions="danger-full-access", justification="It must write there."))
    assert living(box, "job") == [older]


@pytest.mark.backends("landlock")
def test_only_the_latest_64_calls_keep_their_jobs(box):
    agent = serve.start(box).open()
    leave(box, agent, "oldest")
    leave(box, agent, "second")
    for _ in range(62):
        result = agent.bash("sleep 1000 &")
        assert result["background"] and "oldest" not in result.get("notes", "")
    ok(agent.bash("true"))
    assert living(box, "oldest")
    assert "64 commands have left jobs running" in agent.bash(job("latest"))["notes"]
    await_end(box, "oldest")
    await_job(box, "latest")
    assert living(box, "second") and len(living(box, "sleep")) == 62


def test_a_killed_session_is_started_again(box):
    agent = serve.start(box).open()
    leave(box, agent, "job")
    os.kill(*named(box, "cordon-session"), signal.SIGKILL)
    await_end(box, "job")
    leave(box, agent, "job")
