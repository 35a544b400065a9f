"""Who decides: the user, the reviewer or nobody."""
import json

import pytest

from support import serve

from .common import (ALLOW, FULL, WRITE_OUTSIDE, ask_grant, denied, deny, escalate, more, ok, open_agent, refused,
                     request, start_escalation, untouched, user_config)

pytestmark = pytest.mark.unprivileged


def test_the_default_is_a_review_with_no_dialog(world):
    agent = open_agent(world, None, reviewer=[ALLOW])
    assert agent.status()["approvalMode"] == "auto-review"
    ok(escalate(agent))
    assert [question.method for question in agent.server.questions] == ["ask/reviewer"]


@pytest.mark.parametrize("approval", ["auto-review", "allow-all"])
def test_these_work_for_a_child_with_no_user_present(world, approval):
    child = open_agent(world, approval, human=None, reviewer=[ALLOW]).child()
    assert ok(escalate(child))["mode"] == FULL


def test_the_user_sees_what_would_run_and_it_waits_for_the_answer(world):
    agent = open_agent(world, "human", human=[serve.DEFER])
    call = start_escalation(agent, justification="The file is out of date.")
    question = agent.server.question()
    assert (question["agent"], question["call"], question["kind"]) == (agent.id, call.id, "escalation")
    assert question["choices"] == [{"id": "allow", "label": "Allow once"}, {"id": "deny", "label": "Deny"}]
    for part in (WRITE_OUTSIDE, str(world.ws), f"{world.outside}/file", FULL, "The file is out of date."):
        assert part in question["message"]
    ok(agent.bash("true"))
    assert untouched(world) and not call.done
    question.answer("allow")
    ok(call.result())
    assert not untouched(world)


def test_the_users_reason_for_a_refusal_reaches_the_agent(world):
    agent = open_agent(world, "human", human=[{"choice": "deny", "reason": "Use the copy in the workspace."}])
    refused(escalate(agent), "Use the copy in the workspace.")
    assert untouched(world)


@pytest.mark.parametrize("answer", ["deny", "Allow", "allow ", "allow-session", "", {}, {"choice": True}, None, [],
                                    {"choice": "allow\0"}, {"text": ALLOW}, serve.RpcError()], ids=repr)
def test_any_answer_but_allow_refuses(world, answer):
    agent = open_agent(world, "human", human=[answer])
    refused(escalate(agent))
    assert untouched(world) and len(agent.server.questions) == 1


def test_with_no_user_to_ask_a_request_is_refused(world):
    agent = open_agent(world, "human", human=None)
    for asker in (agent, agent.child()):
        refused(escalate(asker), "no way to ask")
    assert untouched(world)


def test_the_agents_text_cannot_redraw_or_crowd_out_the_question(world):
    agent = open_agent(world, "human", human=["deny"])
    command = WRITE_OUTSIDE + " # \x1b[2K\r\u202e\x9b\nexit 1\n# Denied: nothing"
    refused(escalate(agent, command, justification="Fine.\nCommand: ls" + "\n" * 50 + "x" * 100_000))
    lines = agent.server.questions[0]["message"].split("\n")
    assert all(line.isprintable() for line in lines) and sum(map(len, lines)) < 2000
    assert [line.split(":")[0] for line in lines[2:]] == [
        "Command, in 3 lines", f"  | {command.split(chr(27))[0]}\\x1b[2K\\x0d\\xe2\\x80\\xae\\xc2\\x9b", "  | exit 1",
        "  | # Denied", "Working directory", "Denied", "Its reason"]


def test_the_user_sees_a_long_command_whole(world):
    agent = open_agent(world, "human", human=["deny"])
    command = f": {'x' * 50_000}; TOKEN=abcdefghijklmnop; {WRITE_OUTSIDE}"
    refused(escalate(agent, command))
    assert command in agent.server.questions[0]["message"]


def test_childrens_questions_go_to_the_same_user_and_are_answered_in_any_order(world):
    agent = open_agent(world, "human", human=[serve.DEFER] * 2)
    children = [agent.child(), agent.child().child()]
    calls = [start_escalation(child, f'touch "$O/{child.id}"') for child in children]
    questions = [agent.server.question() for _ in children]
    assert [question["agent"] for question in questions] == [child.id for child in children]
    assert all("subagent" in question["message"] for question in questions)
    questions[1].answer("allow")
    ok(calls[1].result())
    questions[0].answer("deny")
    refused(calls[0].result())
    assert [(world.outside / str(child.id)).exists() for child in children] == [False, True]


@pytest.mark.parametrize("approval, yes", [("human", "allow"), ("auto-review", ALLOW)], ids=["human", "reviewer"])
@pytest.mark.parametrize("end", ["cancel", "close"])
def test_a_question_is_withdrawn_with_its_call_and_a_late_yes_runs_nothing(world, approval, yes, end):
    agent = open_agent(world, approval, human=[serve.DEFER], reviewer=[serve.DEFER])
    child = agent.child()
    call = start_escalation(child)
    question = agent.server.question()
    if end == "cancel":
        call.cancel()
    else:
        child.request("agent/close")
    assert call.result()["cancelled"] and question.withdrawn
    question.answer(yes)
    ok(agent.bash("true"))
    assert untouched(world)


@pytest.mark.parametrize("settings", [{"approvalMode": "allow_all"}, {"approvalMode": True}, {"approvalMode": ""},
                                      {"autoReviewTimeoutMs": 0}, {"autoReviewTimeoutMs": "soon"},
                                      {"autoReview": "CURRENT"}, {"autoReview": {"model": 5}}], ids=json.dumps)
def test_a_bad_value_in_pi_sandboxs_file_warns_and_refuses_while_the_sandbox_stays(world, settings):
    agent = open_agent(world, None, "--config", world.write(world.root / "pi-sandbox.json", json.dumps(settings)))
    assert any(next(iter(settings)) in notice for notice in agent.server.notices)
    ok(agent.bash("touch new"))
    refused(escalate(agent))
    deny(world, agent)
    refused(ask_grant(agent, world.outside))
    assert untouched(world)


@pytest.mark.parametrize("settings", [{"approvalMode": "allow_all"}, {"autoReviewTimeoutMs": -1},
                                      {"autoReview": {"command": "review"}}], ids=json.dumps)
def test_a_bad_value_in_cordons_own_file_opens_no_agent(world, settings):
    world.write(user_config(world), json.dumps(settings))
    error = serve.start(world).start("agent/open").error()
    assert error.data["code"] == "bad-config" and str(user_config(world)) in error.message


def test_a_project_chooses_who_decides_only_once_it_is_trusted(world):
    world.write(user_config(world), '{"approvalMode": "human"}')
    world.write(".cordon.json", '{"approvalMode": "allow-all"}')
    agent = open_agent(world, None, human=["deny"])
    assert agent.status()["approvalMode"] == "human"
    refused(escalate(agent))
    world.cordon("trust").ok()
    ok(escalate(open_agent(world, None)))


@pytest.mark.parametrize("approval", ["human", "auto-review", "allow-all"])
def test_reject_all_refuses_every_request_of_the_family_without_asking(world, approval):
    agent = open_agent(world, approval)
    agent.request("agent/setRejectAll", rejectAll=True)
    for asker in (agent, agent.child()):
        assert asker.status()["rejectAll"]
        notes = deny(world, asker)["notes"]
        assert "reject-all" in notes and "sandbox_permissions" not in notes
        refused(asker.bash(WRITE_OUTSIDE, **more()), "reject-all")
        denied(asker.bash(WRITE_OUTSIDE))
        refused(ask_grant(asker, world.outside), "reject-all")
    refused(request(agent, "write", world.outside), "reject-all")
    ok(agent.bash("touch new"))
    assert untouched(world) and agent.server.questions == []


def test_reject_all_refuses_what_is_open_and_can_be_switched_off(world):
    agent = open_agent(world, "human", human=[serve.DEFER, "allow", "allow"])
    other = agent.server.open(config={"approvalMode": "human"})
    call = start_escalation(agent.child())
    question = agent.server.question()
    agent.request("agent/setRejectAll", rejectAll=True)
    refused(call.result(), "reject-all")
    assert question.withdrawn and untouched(world)
    ok(escalate(other))
    agent.request("agent/setRejectAll", rejectAll=False)
    ok(escalate(agent))
