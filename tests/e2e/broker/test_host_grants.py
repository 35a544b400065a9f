"""sandbox_request for a host: a grant that a denial backs, or a request to the user."""
import json

import pytest

from support import processes, serve
from support.serve import DEFER
from support.sites import Site
from support.waiting import wait_for

from .common import (ALLOW, DENY, ask_host, decisions, denied, evidence, ignored, more, ok, open_agent, reaches,
                     refused, request, user_config)

pytestmark = pytest.mark.one_user


def test_a_grant_opens_one_host_and_port_to_one_agent_for_one_turn(box):
    site, other = Site(box), Site(box)
    agent = open_agent(box, "allow-all", config=site.pin)
    refused(ask_host(agent, site.host), "denied no connection")
    outcome = denied(agent.bash(site.command))
    assert [(denial["host"], denial["port"]) for denial in outcome["denials"]] == [("db.test", site.port)]
    assert f'sandbox_request with access "connect", path "{site.host}" and a justification' in outcome["notes"]
    for asker, host in [(agent, other.host), (agent, site.address), (agent.child(), site.host)]:
        refused(ask_host(asker, host), "denied no connection")
    assert site.contacts() == 0

    assert "until this request ends" in ok(ask_host(agent, site.host.upper()))["text"]
    assert reaches(agent, site.command) and not reaches(agent, f"{other.command}; {site.by_address}")
    assert not reaches(agent.child(), site.command)
    assert agent.request("process/spawn", argv=["bash", "-c", site.command])["isError"]
    assert "already" in ok(ask_host(agent, site.host))["text"]
    assert [agent.status()[key] for key in ("hostGrants", "grants", "allowHosts")] == [[site.host], [], []]

    agent.request("turn/end")
    refused(ask_host(agent, site.host), "used up")
    assert "sandbox_permissions was ignored" in ignored(agent.bash(site.command, **more()))["notes"]
    assert (site.contacts(), agent.status()["hostGrants"]) == (1, [])
    assert ("grant", site.host, "allowed", "allow-all") in decisions(box)


def test_no_job_keeps_a_host_whose_grant_has_ended(box):
    site = Site(box)
    agent = open_agent(box, "allow-all", config=site.pin)
    ok(agent.bash("tail -f /dev/null >/dev/null 2>&1 &"))
    denied(agent.bash(site.command))
    ok(ask_host(agent, site.host))
    assert "will end when its grant does" in agent.bash("sleep 600 >/dev/null 2>&1 &")["notes"]
    processes.wait_for_process(box, "sleep")
    running = agent.start_tool("bash", command="echo up; sleep 600", stream=True).await_output("up")
    agent.request("turn/start", instruction="Stop.")
    assert running.result()["cancelled"]
    wait_for(lambda: not processes.named(box, "sleep"), "the job's end")
    assert processes.named(box, "tail")


def test_a_port_of_the_loopback_is_shown_as_such_and_changes_no_variable(box):
    site = Site(box)
    agent = open_agent(box, "human", human=[{"choice": "deny", "reason": "Use the mock."}, "allow"])
    variables = ok(agent.bash("env | grep -i -e _proxy -e RES_OPTIONS | sort"))
    assert ("use-vc" in variables["text"]) == (box.backend == "landlock")
    denied(agent.bash(site.by_address))
    refused(ask_host(agent, site.address), "Use the mock.")
    denied(agent.bash(site.by_address))
    ok(ask_host(agent, f"localhost:{site.port}"))
    question = agent.server.questions[-1]
    assert question["kind"] == "grant" and f"Host: {site.address} (this machine's loopback)" in question["message"]
    assert f"Command: {site.by_address}" in question["message"] and "need the database" in question["message"]
    assert reaches(agent, site.by_address) and agent.bash("env | grep -i -e _proxy -e RES_OPTIONS | sort") == variables


def test_the_reviewer_decides_by_the_host_and_its_denial_and_reject_all_comes_first(world):
    site, other = Site(world), Site(world)
    agent = open_agent(world, "auto-review", config=site.pin, reviewer=[DENY, ALLOW])
    for rejects, allows in [(False, False), (True, False), (False, True)]:
        denied(agent.bash(f"{other.command}; {site.command}"))
        agent.request("agent/setRejectAll", rejectAll=rejects)
        assert ask_host(agent, site.host)["isError"] != allows
        agent.request("agent/setRejectAll", rejectAll=False)
    seen = evidence(agent)
    assert seen["request"] == {"kind": "grant-host", "justification": "The tests need the database.",
                               "host": f"{site.host} (pinned to 127.0.0.1, this machine's loopback)"}
    assert [denial["port"] for denial in seen["attempt"]["denials"]] == [site.port]
    assert [entry[2:] for entry in decisions(world)] == [("denied", "reviewer"), ("denied", "reject-all"),
                                                         ("allowed", "reviewer")]


def test_hosts_and_their_grants_do_not_stand_in_the_way_of_a_wider_mode(world):
    allowed, granted, other = Site(world), Site(world), Site(world)
    agent = open_agent(world, "allow-all", "--allow-host", allowed.host, config=allowed.pin)
    denied(agent.bash(granted.by_address))
    ok(ask_host(agent, granted.address))
    denied(agent.bash(other.by_address))
    assert reaches(agent, other.by_address, **more())
    agent.request("agent/setMode", mode="danger-full-access")
    assert reaches(agent, other.by_address) and agent.status()["allowHosts"] == []


def test_a_refusal_beats_an_answer_that_was_given_at_the_same_time(world):
    site = Site(world)
    agent = open_agent(world, None, config=site.pin, human=[DEFER] * 2)
    calls = [agent.start_tool("sandbox_request", access="connect", path=site.host) for _ in range(2)]
    for question, choice in zip([agent.server.question() for _ in calls], ["deny-session", "allow-session"]):
        question.answer(choice)
    assert calls[0].result()["isError"] and not reaches(agent, site.command)


def test_some_requests_reach_nobody(world):
    site = Site(world)
    agent = open_agent(world, "allow-all", config=site.pin)
    for ask in (ask_host, lambda asker, host: request(asker, "connect", host)):
        refused(ask(agent, "db.test:53"), "name server")
    refused(request(agent.child(), "connect", site.host), "subagent")
    for host in ("db.test", "*.test:80", "@npm", "http://db.test:80", "db.test:1-9", "db.test:80\n", ""):
        assert "HOST:PORT" in agent.start_tool("sandbox_request", access="connect", path=host).error().message
    assert "already" in ok(request(open_agent(world, None, "--net", "on"), "connect", site.host))["text"]


@pytest.mark.backends("landlock")
def test_a_host_that_would_stop_every_command_is_not_asked_about(box):
    site = Site(box)
    agent = open_agent(box, None, "--no-supervisor", config=site.pin)
    refused(request(agent, "connect", site.host), "supervisor")
    ok(agent.bash("true"))


def test_the_users_answer_holds_for_the_session_and_for_children(world):
    site, other = Site(world), Site(world)
    answers = ["allow", {"choice": "edit-allow-save", "path": "*.test"}, "allow-session", "deny-session"]
    agent = open_agent(world, "allow-all", config=site.pin, human=answers)
    for _ in range(2):
        refused(request(agent, "connect", site.host))
    ok(ask_host(agent, site.host, justification="null"))
    question = agent.server.questions[-1]
    assert [choice["id"] for choice in question["choices"]] == ["allow-session", "deny-session", "allow-save"]
    assert question["kind"] == "request" and "turns the rest of the network off" in question["message"]
    agent.request("turn/end")
    agent.request("agent/configure", config={"approvalMode": "allow-all", **site.pin})
    assert reaches(agent, site.command) and reaches(agent.child(), site.command)

    refused(request(agent, "connect", other.host), "denied it")
    assert "cannot be approved" in denied(agent.bash(other.command))["notes"]
    for outcome in (ask_host(agent, other.host), request(agent, "connect", other.host),
                    agent.bash(other.command, **more())):
        refused(outcome, "for this session")
    assert other.contacts() == 0 and not user_config(world).exists()
    assert ("request", other.host, "deny-session", "human") in decisions(world)


def test_a_saved_host_and_port_hold_in_the_next_session(world):
    site, numbered = Site(world), Site(world)
    world.write(user_config(world), '{"resolve": {"db.test": "127.0.0.1"}, "allowPorts": [1]}')
    agent = serve.start(world, human=["allow-save"] * 2).open()
    for host in (site.host, numbered.address):
        ok(request(agent, "connect", host))
    assert "network off" not in agent.server.questions[-1]["message"]
    assert json.loads(world.read(user_config(world))) == {**site.pin, "allowHosts": [site.host],
                                                          "allowPorts": [numbered.port, 1]}
    later = serve.start(world).open()
    assert reaches(later, site.command) and reaches(later, numbered.by_address)


@pytest.mark.parametrize("network, notice", [("on", "for this session only"), ("off", "--net drops")])
def test_the_user_is_told_where_saving_would_not_do_what_it_seems_to(world, network, notice):
    site = Site(world)
    world.write(user_config(world), json.dumps({"network": network, **site.pin}))
    agent = serve.start(world, "--net", "off", human=["allow-save"]).open()
    ok(request(agent, "connect", site.host))
    assert reaches(agent, site.command) and notice in "".join(agent.server.notices)
    assert ("allowHosts" in world.read(user_config(world))) == (network == "off")


def test_no_host_is_saved_where_it_would_stop_unconfined_runs(world):
    site = Site(world)
    world.write(user_config(world), json.dumps({"mode": "danger-full-access", **site.pin}))
    agent = serve.start(world, "--mode", "workspace-write", human=["allow-save"]).open()
    ok(request(agent, "connect", site.host))
    assert "for this session only" in "".join(agent.server.notices)
    world.run(["true"]).ok()


@pytest.mark.parametrize("by_name", [True, False])
def test_a_denied_host_stays_shut_under_its_other_spelling(world, by_name):
    site = Site(world)
    agent = open_agent(world, "allow-all", config=site.pin, human=["deny-session"])
    shut, other, command = (site.host, site.address, site.by_address) if by_name else (site.address, site.host,
                                                                                       site.command)
    refused(request(agent, "connect", shut), "denied it")
    denied(agent.bash(command))
    refused(ask_host(agent, other), "for this session")
    assert not reaches(agent, f"{site.command}; {site.by_address}") and site.contacts() == 0
