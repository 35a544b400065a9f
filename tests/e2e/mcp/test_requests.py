"""The six outcomes of sandbox_request, chosen in an elicited form."""
import json

import pytest

from .client import accept

pytestmark = pytest.mark.unprivileged

CHOICES = ["allow-session", "deny-session", "allow-save", "deny-save", "edit-allow-save", "edit-deny-save"]


def saved(world):
    path = world.home / ".config/cordon/config.json"
    return json.loads(path.read_text()) if path.exists() else None


@pytest.mark.parametrize("choice", CHOICES)
def test_the_choice_holds_for_the_session_and_is_saved_if_it_says_so(world, client, choice):
    asked, edited = str(world.outside / "file"), str(world.outside)
    allows = "allow" in choice
    client.bash("echo changed >$O/file").failed()
    _, outcome = client.call_and_answer(accept(choice, path=edited), "sandbox_request", access="write", path=asked)

    assert outcome.is_error == client.bash("echo changed >$O/file").is_error == (not allows)
    assert client.bash("touch $O/other").is_error == (choice != "edit-allow-save")
    assert client.call("sandbox_request", access="write", path=asked).is_error == (not allows)
    rule = {"write" if allows else "protect": [edited if "edit" in choice else asked]}
    assert saved(world) == (rule if "save" in choice else None)


def test_the_form_offers_labelled_choices_and_a_path_to_edit(world, client):
    question, _ = client.call_and_answer({"action": "cancel"}, "sandbox_request", access="write", path="../../outside")
    fields = question["requestedSchema"]["properties"]
    assert str(world.outside) in question["message"]
    assert (fields["decision"]["enum"], len(fields["decision"]["enumNames"])) == (CHOICES, len(CHOICES))
    assert fields["path"]["default"] == str(world.outside)


def test_an_unusable_answer_decides_nothing_for_later(world, client):
    for answer in (accept("allow"), accept("edit-allow-save"), accept("edit-allow-save", path=""), None,
                   {**accept("allow-save"), "action": "cancel"}, {**accept("allow-save"), "action": "decline"}):
        _, outcome = client.call_and_answer(answer, "sandbox_request", access="write", path=str(world.outside))
        assert outcome.is_error and client.bash("touch $O/other").is_error, answer
    assert saved(world) is None


def test_a_secret_can_be_opened_for_reading(box, connect):
    key = str(box.write(box.home / ".aws/credentials", "private words"))
    client = connect()
    client.call("read", path=key).failed()
    client.call_and_answer(accept("allow-session"), "sandbox_request", access="read", path=key)
    assert client.call("read", path=key).ok() == "private words"
    client.call("write", path=key, content="").failed()
