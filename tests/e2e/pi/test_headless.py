"""Print mode, which has no user to ask."""
import pytest

from support.waiting import wait_for
from support.world import finish

from .model import ALLOW
from .steps import DENIED, start_escalation, took_effect, untouched

pytestmark = pytest.mark.unprivileged


def test_the_reviewer_decides_and_its_reason_goes_to_standard_error(world, setup):
    process, agent = setup.start_printing("Change the file.")
    start_escalation(agent)
    setup.model.review().say(ALLOW)
    assert DENIED not in agent.result() and took_effect(world)
    start_escalation(agent)
    setup.model.review().say('{"decision":"DENY","reason":"FOR-THE-USER"}')
    assert "not approved" in agent.result() and untouched(world)
    agent.say("All done.")
    result = finish(process)
    assert result.ok() == "All done.\n" and "FOR-THE-USER" in result.err
    wait_for(lambda: not world.processes(), "cordon to end")


def test_what_needs_the_user_is_refused(world, setup):
    setup.pi_sandbox(approvalMode="human")
    process, agent = setup.start_printing("Change the file.")
    start_escalation(agent)
    assert "no way to ask" in agent.result()
    assert "no way to ask" in agent.tool("sandbox_request", access="write", path=world.outside)
    agent.say()
    assert finish(process).ok() == "Done.\n" and untouched(world)
