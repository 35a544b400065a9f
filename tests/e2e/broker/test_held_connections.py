"""askOnConnect: a host is put to the approver while the connection waits."""
import pytest

from support import processes, serve
from support.serve import DEFER, RpcError
from support.sites import GREETING, Site
from support.waiting import wait_for

from .common import (ALLOW, INSTRUCTION, WRITE_OUTSIDE, ask_host, decisions, denied, evidence, ok, reaches, refused,
                     request, untouched)

pytestmark = pytest.mark.one_user


def open_agent(world, site, *answers, approval="human", capable=True, **config):
    server = serve.Server(world)
    capabilities = {"human": True, "reviewer": True, "askOnConnect": capable}
    server.request("initialize", protocolVersion=1, capabilities=capabilities)
    server.human = server.reviewer = list(answers)
    agent = server.open(config={"approvalMode": approval, "askOnConnect": True, **site.pin, **config})
    agent.request("turn/start", instruction=INSTRUCTION)
    return agent


def test_the_same_connection_goes_on_and_the_grant_lasts_for_the_turn(box):
    site = Site(box)
    agent = open_agent(box, site, DEFER, "deny", "deny")
    call = agent.start_tool("bash", command=site.command)
    question = agent.server.question()
    assert (question["kind"], question["call"], site.contacts()) == ("grant", call.id, 0)
    assert "is waiting to connect" in question["message"] and f"Host: {site.host} (pinned" in question["message"]
    question.answer("allow")
    assert (call.result()["text"], call.result()["denials"]) == (GREETING, [])
    assert reaches(agent, site.command) and not reaches(agent.child(), site.command)
    agent.request("turn/end")
    assert not reaches(agent, site.command) and site.contacts() == 2
    assert decisions(box) == [("grant", site.host, decision, "human") for decision in ("allowed", "denied", "denied")]


def test_a_connection_through_the_proxy_and_one_to_a_port_wait_too(box):
    site, numbered, allowed = Site(box), Site(box), Site(box)
    agent = open_agent(box, site, approval="allow-all", allowHosts=[allowed.host])
    tunnel = (f"exec 3<>/dev/tcp/127.0.0.1/${{http_proxy##*:}}; printf 'CONNECT {site.host} HTTP/1.1\\r\\n\\r\\n' >&3;"
              "cat <&3")
    upstream = {"PATH": box.env["PATH"], "http_proxy": f"http://{allowed.address}", "no_proxy": "*"}
    assert GREETING in agent.request("tool/call", name="bash", arguments={"command": tunnel}, inherit=upstream)["text"]
    assert reaches(agent, numbered.by_address)
    assert agent.status()["hostGrants"] == [site.host, numbered.address]


@pytest.mark.parametrize("capable, key", [(False, True), (True, False)])
def test_it_takes_both_the_client_and_the_user(world, capable, key):
    site = Site(world)
    agent = open_agent(world, site, capable=capable, askOnConnect=key)
    assert "sandbox_request" in denied(agent.bash(site.command))["notes"] and not agent.status()["askOnConnect"]


def test_the_command_gets_no_descriptor_and_only_hosts_are_asked_about(box):
    agent = open_agent(box, Site(box))
    assert ok(agent.bash("for n in {3..20}; do [ ! -e /proc/$$/fd/$n ] || echo $n; done"))["text"] == "(no output)"
    assert "sandbox_grant_write" in denied(agent.bash(WRITE_OUTSIDE))["notes"] and untouched(box)


@pytest.mark.parametrize("answer, says", [({"choice": "deny", "reason": "Not that one."}, "Not that one."),
                                          ({}, "no answer"), (RpcError(), "no answer"), ("allow-save", "denied it")])
def test_a_refusal_uses_the_denial_up_and_is_not_asked_again_in_the_turn(world, answer, says):
    site = Site(world)
    agent = open_agent(world, site, answer)
    assert says in denied(agent.bash(f"{site.command}; {site.command}"))["notes"]
    refused(ask_host(agent, site.host), "used up")
    assert "sandbox_request" in denied(agent.bash(site.command))["notes"] and site.contacts() == 0


def test_a_turn_has_ten_questions(world):
    sites = [Site(world) for _ in range(11)]
    agent = open_agent(world, sites[0], *["deny"] * 10, "allow")
    assert len(agent.bash("; ".join(site.command for site in sites))["denials"]) == 11
    agent.request("turn/start", instruction="Go on.")
    assert reaches(agent, sites[-1].command)


ENDS = {
    "turn": lambda agent, call: agent.request("turn/end"),
    "steering": lambda agent, call: agent.request("turn/start", instruction="Wait."),
    "reject-all": lambda agent, call: agent.request("agent/setRejectAll", rejectAll=True),
    "cancel": lambda agent, call: call.cancel(),
    "mode": lambda agent, call: agent.request("agent/setMode", mode="read-only"),
    "close": lambda agent, call: agent.request("agent/close"),
    "time-out": lambda agent, call: None,
}


@pytest.mark.parametrize("end", ENDS)
def test_a_question_that_ends_without_an_answer_is_a_refusal(world, end):
    site = Site(world)
    agent = open_agent(world, site, DEFER, **({"askOnConnectTimeoutMs": 1} if end == "time-out" else {}))
    call = agent.start_tool("bash", command=f"{site.command} || echo went on")
    question = agent.server.question()
    ENDS[end](agent, call)
    outcome = call.result()
    assert outcome["cancelled"] if end in ("cancel", "mode", "close") else "went on" in outcome["text"]
    question.answer("allow")
    agent.server.request("tool/list")
    assert question.withdrawn and site.contacts() == 0
    assert [entry[2] for entry in decisions(world) if entry[0] == "grant"] == ["denied"]


def test_a_background_job_is_refused_and_never_asks(box):
    site, other = Site(box), Site(box)
    agent = open_agent(box, site, DEFER)
    job = f"({site.command}; {other.command}; touch finished) >/dev/null 2>&1 &"
    call = agent.start_tool("bash", command=f"mkfifo go; {job} read <go")
    question = agent.server.question()
    ok(agent.bash("echo >go"))
    assert call.result()["background"] and question.withdrawn
    wait_for((box.ws / "finished").exists, "the job's end")
    assert (site.contacts(), other.contacts(), agent.status()["hostGrants"]) == (0, 0, [])


def test_calls_share_an_answer_and_all_that_used_it_end_with_the_grant(box):
    site = Site(box)
    agent = open_agent(box, site, DEFER)
    older = agent.start_tool("bash", command=f"mkfifo go; echo up; read <go; {site.command}; sleep 600", stream=True)
    older.await_output("up")
    calls = [agent.start_tool("bash", command=f"echo up; {site.command}; sleep 600 >/dev/null 2>&1 &", stream=True)
             .await_output("up") for _ in range(2)]
    agent.server.question().answer("allow")
    assert all(GREETING in call.result()["text"] and "when its grant does" in call.result()["notes"] for call in calls)
    ok(agent.bash("echo >go"))
    older.await_output(GREETING)
    agent.request("turn/end")
    assert older.result()["cancelled"]
    wait_for(lambda: not processes.named(box, "sleep"), "the jobs' end")


def test_the_reviewer_is_told_that_the_command_is_running_and_the_users_refusal_stands(world):
    site, other = Site(world), Site(world)
    agent = open_agent(world, site, ALLOW, "deny-session", approval="auto-review")
    assert reaches(agent, site.command)
    seen = evidence(agent)
    assert seen["attempt"]["isRunning"] and "exitCode" not in seen["attempt"]
    assert seen["request"].keys() == {"kind", "host"} and seen["sandbox"]["backend"] == agent.status()["backend"]
    refused(request(agent, "connect", other.host))
    assert not reaches(agent, other.command)


def test_a_call_that_outlasts_its_turn_earns_no_grant(world):
    site = Site(world)
    agent = open_agent(world, site, approval="allow-all")
    world.host("mkfifo go")
    call = agent.start_tool("bash", command=f"echo up; cat go; {site.command}", stream=True).await_output("up")
    agent.request("turn/end")
    world.host("echo > go")
    denied(call.result())
    assert (agent.status()["hostGrants"], site.contacts()) == ([], 0)
