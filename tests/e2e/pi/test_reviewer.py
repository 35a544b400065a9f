"""The reviewer, reached through Pi's model registry."""
import json

import pytest

from .model import ALLOW, text_of
from .steps import DENIED, MORE, WRITE_OUTSIDE, start_escalation, start_grant, took_effect, untouched

pytestmark = pytest.mark.unprivileged


def reviewed_by(setup):
    """Waits for a review, and gives it with its model and thinking level."""
    review = setup.model.review()
    return review, (review.model, review.body.get("reasoning_effort"))


def test_by_default_the_agents_model_reviews_with_only_the_evidence(world, setup):
    pi = setup.start("--thinking", "low")
    for number in range(3):
        pi.prompt(f"Instruction {number}.")
        pi.start_all(("bash", {"command": "echo EARLIER-$((1+1))"}), reasoning_content="PRIVATE-THOUGHT")
        assert pi.result() == "EARLIER-2\n"
        pi.finish(f"Reply {number}.")
    pi.reload()
    pi.prompt("Change the file outside.")
    start_escalation(pi)
    review, reviewer = reviewed_by(setup)
    assert reviewer == ("agent", "low") and len(review.messages) == 2
    prompt = json.dumps(review.evidence)
    for wanted in (WRITE_OUTSIDE, MORE["justification"], str(world.ws), "Instruction 1.", "Reply 1.", "Reply 2."):
        assert wanted in prompt
    assert prompt.count("Change the file outside.") == 1
    assert not any(word in json.dumps(review.body) for word in ("Instruction 0.", "EARLIER", "PRIVATE-THOUGHT"))
    review.say(ALLOW, reasoning_content="Let me think.")
    assert DENIED not in pi.result() and took_effect(world)

    write = {"path": world.outside / "file", "content": "FILE-CONTENT"}
    assert DENIED in pi.tool("write", **write)
    pi.start("write", **write, **MORE)
    review = setup.model.review()
    assert str(write["path"]) in text_of(review.messages[1]) and "FILE-CONTENT" not in json.dumps(review.body)
    review.say('{"decision":"DENY","reason":"FOR-THE-USER"}')
    assert "not approved" in pi.result() and "FOR-THE-USER" not in json.dumps(pi.listen().body)
    assert "FOR-THE-USER" in pi.notices()

    for text, finish in [(f"Sure: {ALLOW}", "stop"), (ALLOW, "length")]:
        start_escalation(pi)
        setup.model.review().say(text, finish)
        assert "not approved" in pi.result()
    assert untouched(world) and pi.dialogs == [] and len(setup.model.reviews) == 4

    pi.new_session()
    pi.rpc("set_model", provider="mock", modelId="plain")
    pi.name = "plain"
    start_grant(pi, world.outside)
    review, reviewer = reviewed_by(setup)
    assert reviewer == ("plain", None) and "grant-directory" in json.dumps(review.evidence)
    assert "Change the file outside." not in json.dumps(review.body)
    review.say(ALLOW)
    pi.result()
    assert pi.works(WRITE_OUTSIDE) and took_effect(world)


def test_a_configured_reviewer_falls_back_once_on_the_agents_model(world, setup):
    setup.pi_sandbox(autoReview={"model": "mock/judge", "thinkingLevel": "high"})
    pi = setup.start("--thinking", "low")
    for second_works in (True, False):
        start_escalation(pi)
        review, reviewer = reviewed_by(setup)
        assert reviewer == ("judge", "high")
        review.fail()
        review, reviewer = reviewed_by(setup)
        assert reviewer == ("agent", "high") and "out of order" in pi.notices()
        review.say(ALLOW) if second_works else review.fail()
        assert ("not approved" not in pi.result()) == took_effect(world) == second_works

    for model, says in [("mock/absent", "has no model mock/absent"), ("mock/plain", "no thinking level high")]:
        setup.pi_sandbox(autoReview={"model": model, "thinkingLevel": "high"})
        pi.reload()
        start_escalation(pi)
        review, reviewer = reviewed_by(setup)
        assert reviewer == ("agent", "high") and says in pi.notices()
        review.say(ALLOW)
        assert DENIED not in pi.result() and took_effect(world)

    setup.pi_sandbox(autoReview={"model": "mock/judge"}, autoReviewTimeoutMs=1000)
    pi.reload()
    start_escalation(pi)
    assert [reviewed_by(setup)[1] for _ in range(2)] == [("judge", "low"), ("agent", "low")]
    assert "not approved" in pi.result() and "no answer in time" in pi.notices()
    assert untouched(world) and pi.dialogs == [] and setup.model.waiting == []


def test_an_abort_ends_a_review_and_no_instruction_gets_none(world, setup):
    pi = setup.start()
    start_escalation(pi)
    review = setup.model.review()
    pi.abort()
    review.say(ALLOW)
    pi.prompt(" ")
    start_escalation(pi)
    assert "not approved" in pi.result() and "no instruction" in pi.notices()
    assert untouched(world) and len(setup.model.reviews) == 1
