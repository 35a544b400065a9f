"""How the reviewer's answer is read, and what happens when there is none."""
import json

import pytest

from support import serve

from .common import ALLOW, DENY, WRITE_OUTSIDE, ask_grant, denied, escalate, ok, open_agent, refused, untouched

pytestmark = pytest.mark.unprivileged

CHOSEN = {"autoReview": {"model": "acme/judge", "thinkingLevel": "high"}}


def reviewed(world, *answers, config=None):
    return open_agent(world, "auto-review", reviewer=answers, config=config)


def models(agent):
    return [(question["model"], question["thinkingLevel"]) for question in agent.server.questions]


@pytest.mark.parametrize("text", [ALLOW, ' {\n "decision": "ALLOW" }\r\n'])
def test_allow_runs_the_command(world, text):
    ok(escalate(reviewed(world, text)))
    assert not untouched(world)


@pytest.mark.parametrize("text", [
    DENY, "", "ALLOW", '"ALLOW"', '{"decision":"allow"}', '{"decision":"ALLOW "}', '{"decision":true}', f"[{ALLOW}]",
    f"```json\n{ALLOW}\n```", f"Sure: {ALLOW}", f"{ALLOW} No.", ALLOW + ALLOW, ALLOW[:-1], ALLOW + "\0",
    '{"decision":"ALLOW","reason":"Fine."}', '{"decision":"DENY","decision":"ALLOW"}', '{"decision":"ALLOW",}',
    '{"decision":"ALLOW\\u0000"}', '{"decision":"DENY"}'], ids=ascii)
def test_anything_else_is_a_refusal_with_no_second_opinion(world, text):
    agent = reviewed(world, text, config=CHOSEN)
    refused(escalate(agent))
    assert untouched(world) and len(agent.server.questions) == 1
    assert "reviewer denied" in agent.server.notices[-1]


@pytest.mark.parametrize("kind", ["escalation", "grant"])
def test_the_reason_goes_to_the_user_and_neither_to_the_agent_nor_the_log(world, kind):
    agent = reviewed(world, '{"decision":"DENY","reason":"marker"}')
    denied(agent.bash(WRITE_OUTSIDE))
    refused(escalate(agent) if kind == "escalation" else ask_grant(agent, world.outside))
    (notice,) = [message for message in agent.server.messages if "marker" in str(message)]
    assert (notice["method"], notice["params"]["agent"]) == ("notice", agent.id)
    assert "marker" not in agent.bash('cat "$XDG_STATE_HOME"/cordon/*')["text"]
    assert "denied (reviewer)" in world.cordon("log").ok()


def test_the_reason_is_cut_to_500_bytes_and_safe_to_show(world):
    agent = reviewed(world, json.dumps({"decision": "DENY", "reason": "\x1b\n" + "é" * 5000}))
    refused(escalate(agent))
    assert agent.server.notices[-1].isprintable() and agent.server.notices[-1].count("é") == 249


@pytest.mark.parametrize("turns", [[], [None], [""], [" \n\t"], ["Update the file.", None]], ids=repr)
def test_with_no_instruction_nobody_is_asked_and_the_answer_is_no(world, turns):
    agent = serve.start(world).open()
    for instruction in turns:
        agent.request("turn/start", instruction=instruction)
    child = agent.child()
    child.request("turn/start", instruction="Update the file.")
    refused(escalate(agent))
    refused(escalate(child))
    assert "no instruction" in agent.server.notices[-1] and untouched(world)


def test_a_harness_without_a_reviewer_gets_a_refusal_and_a_remedy_and_no_dialog(world):
    agent = open_agent(world, "auto-review", reviewer=None)
    refused(escalate(agent))
    assert "autoReview.command" in agent.server.notices[-1] and untouched(world)


def test_by_default_the_agents_own_model_has_90_seconds(world):
    agent = reviewed(world, ALLOW)
    ok(escalate(agent))
    assert (models(agent), agent.server.questions[0]["timeoutMs"]) == ([("CURRENT", "CURRENT")], 90000)


@pytest.mark.parametrize("failure", [serve.RpcError(), {}, {"text": 1}, {"choice": "allow"}], ids=repr)
@pytest.mark.parametrize("verdict", [ALLOW, DENY], ids=["allow", "deny"])
def test_an_unavailable_model_gives_way_to_the_agents_own_with_one_warning(world, failure, verdict):
    agent = reviewed(world, failure, verdict, config=CHOSEN)
    assert escalate(agent)["isError"] == untouched(world) == (verdict == DENY)
    assert models(agent) == [("acme/judge", "high"), ("CURRENT", "high")]
    assert agent.server.questions[0]["prompt"] == agent.server.questions[1]["prompt"]
    assert sum("agent's own model" in notice for notice in agent.server.notices) == 1


def test_a_second_failure_refuses_and_the_next_request_starts_afresh(world):
    agent = reviewed(world, serve.RpcError(), serve.RpcError(), ALLOW, config=CHOSEN)
    refused(escalate(agent))
    assert untouched(world)
    ok(escalate(agent))
    assert [model for model, _ in models(agent)] == ["acme/judge", "CURRENT", "acme/judge"]


def test_the_user_is_told_why_the_model_was_unavailable(world):
    agent = reviewed(world, serve.RpcError(message="no key for acme"), ALLOW, config=CHOSEN)
    assert "acme" not in ok(escalate(agent))["text"]
    assert "no key for acme" in agent.server.notices[-1]


@pytest.mark.parametrize("kind", ["escalation", "grant"])
def test_each_attempt_has_the_deadline(world, kind):
    agent = reviewed(world, serve.DEFER, serve.DEFER, config={**CHOSEN, "autoReviewTimeoutMs": 30})
    denied(agent.bash(WRITE_OUTSIDE))
    refused(escalate(agent) if kind == "escalation" else ask_grant(agent, world.outside))
    assert [(each["timeoutMs"], each.withdrawn) for each in agent.server.questions] == [(30, True)] * 2
    assert untouched(world)


def test_a_late_allow_does_not_stand_in_for_the_second_attempt(world):
    def answer_both(_):
        agent.server.questions[0].answer(ALLOW)
        return DENY

    agent = reviewed(world, serve.DEFER, answer_both, config={"autoReviewTimeoutMs": 200})
    refused(escalate(agent))
    assert untouched(world)
