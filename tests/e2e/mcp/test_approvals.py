"""Escalations and directory grants are put to the user by elicitation."""
import json

import pytest

from .client import accept

pytestmark = pytest.mark.unprivileged

COMMAND = "echo changed >$O/file"
ESCALATE = {"sandbox_permissions": "danger-full-access", "justification": "the user wants it changed"}
REFUSALS = {
    "deny": accept("deny"),
    "unknown-decision": accept("ALLOW"),
    "decision-of-another-form": accept("allow-session"),
    "decision-that-is-no-string": accept(True),
    "empty-form": {"action": "accept", "content": {}},
    "no-content": {"action": "accept"},
    "decline": {**accept("allow"), "action": "decline"},
    "cancel": {**accept("allow"), "action": "cancel"},
    "broken-dialog": None,
}


def configure(world, **settings):
    world.write(world.home / ".config/cordon/config.json", json.dumps(settings))


def outside_file(world):
    return world.read(world.outside / "file")


def test_an_allowed_command_runs_outside_once(box, connect):
    client = connect()
    client.bash(COMMAND).failed()
    question, outcome = client.call_and_answer(accept("allow"), "bash", command=COMMAND, **ESCALATE)
    assert all(part in question["message"] for part in (COMMAND, f"{box.outside}/file", ESCALATE["justification"]))
    assert question["requestedSchema"]["properties"]["decision"]["enum"] == ["allow", "deny"]
    assert question["requestedSchema"]["required"] == ["decision"]
    assert (outcome.is_error, outside_file(box)) == (False, "changed\n")

    box.write(box.outside / "file", "original\n")
    client.bash(COMMAND, **ESCALATE).failed()
    assert outside_file(box) == "original\n"


@pytest.mark.parametrize("tool, arguments", [("write", {"content": "changed\n"}),
                                             ("edit", {"oldText": "original", "newText": "changed"})])
def test_an_allowed_file_tool_changes_the_file(world, client, tool, arguments):
    arguments = {"path": str(world.outside / "file"), **arguments}
    client.call(tool, **arguments).failed()
    _, outcome = client.call_and_answer(accept("allow"), tool, **arguments, **ESCALATE)
    assert (outcome.is_error, outside_file(world)) == (False, "changed\n")


def test_every_answer_but_allow_is_a_refusal(world, client):
    for name, answer in REFUSALS.items():
        client.bash(COMMAND).failed()
        _, outcome = client.call_and_answer(answer, "bash", command=COMMAND, **ESCALATE)
        assert outcome.failed().startswith("[sandbox:"), name
        assert outside_file(world) == "original\n", name


def test_the_users_reason_reaches_the_agent(client):
    client.bash(COMMAND).failed()
    _, outcome = client.call_and_answer(accept("deny", reason="use a copy"), "bash", command=COMMAND, **ESCALATE)
    assert "use a copy" in outcome.failed()


@pytest.mark.parametrize("capabilities", [{}, {"elicitation": {"url": {}}}], ids=["none", "only-urls"])
def test_a_client_without_forms_gets_refusals(world, connect, capabilities):
    client = connect(capabilities=capabilities)
    client.bash(COMMAND).failed()
    assert "no way to ask" in client.bash(COMMAND, **ESCALATE).failed()
    assert "no way to ask" in client.call("sandbox_request", access="write", path=str(world.outside)).failed()
    assert outside_file(world) == "original\n"


def test_a_client_that_names_no_kind_of_elicitation_is_asked(world, connect):
    client = connect(capabilities={"elicitation": {}})
    client.bash(COMMAND).failed()
    client.call_and_answer(accept("allow"), "bash", command=COMMAND, **ESCALATE)
    assert outside_file(world) == "changed\n"


def test_auto_review_asks_the_human_even_with_a_reviewer_command(world, connect):
    reviewer = world.write(world.outside / "reviewer", '#!/bin/sh\necho \'{"decision":"ALLOW"}\'\n', 0o755)
    configure(world, approvalMode="auto-review", autoReview={"command": [str(reviewer)]})
    client = connect()
    client.bash(COMMAND).failed()
    client.call_and_answer(accept("deny"), "bash", command=COMMAND, **ESCALATE)
    entry = world.cordon("log", "--json").json()
    assert (entry["kind"], entry["decision"], entry["by"]) == ("escalation", "denied", "human")
    assert outside_file(world) == "original\n"


def test_allow_all_needs_a_denial_but_no_elicitation(world, connect):
    configure(world, approvalMode="allow-all")
    client = connect(capabilities={})
    client.bash(COMMAND, **ESCALATE).failed()
    assert outside_file(world) == "original\n"
    client.bash(COMMAND, **ESCALATE).ok()
    assert outside_file(world) == "changed\n"


def test_a_granted_directory_is_writable_in_later_calls(box, connect):
    client = connect()
    grant = {"path": str(box.outside), "justification": "several files go there"}
    client.call("sandbox_grant_write", **grant).failed()
    client.bash(COMMAND).failed()
    question, outcome = client.call_and_answer(accept("allow"), "sandbox_grant_write", **grant)
    assert "ten minutes" in question["message"] and str(box.outside) in outcome.ok()
    client.bash(COMMAND).ok()
    client.call("write", path=str(box.outside / "other"), content="new").ok()
    assert (outside_file(box), box.read(box.outside / "other")) == ("changed\n", "new")


def test_a_denied_grant_opens_nothing(world, client):
    client.bash(COMMAND).failed()
    _, outcome = client.call_and_answer(accept("deny"), "sandbox_grant_write", path=str(world.outside),
                                        justification="several files go there")
    assert outcome.is_error and client.bash(COMMAND).is_error
    assert outside_file(world) == "original\n"
