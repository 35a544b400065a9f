"""sandbox_request puts a path to the user, who has six answers."""
import pytest

from support import serve
from support.world import as_argv

from .common import (WRITE_OUTSIDE, ask_grant, can, denied, deny, ok, open_agent, refused, request, untouched,
                     user_config)

pytestmark = pytest.mark.unprivileged

CHOICES = ["allow-session", "deny-session", "allow-save", "deny-save", "edit-allow-save", "edit-deny-save"]


@pytest.fixture
def key(world):
    world.write(world.home / ".ssh/other", "another key")
    return world.write(world.home / ".ssh/id_rsa", "the key")


@pytest.mark.parametrize("approval", ["human", "auto-review", "allow-all"])
def test_it_needs_no_denial_and_always_goes_to_the_user(world, approval):
    agent = open_agent(world, approval, human=["deny-session"])
    world.symlink("link", world.outside)
    refused(request(agent, "write", "link"))
    (question,) = agent.server.questions
    assert (question["kind"], question["path"]) == ("request", str(world.outside))
    assert "write" in question["message"] and str(world.outside) in question["message"]
    assert [(choice["id"], choice["editsPath"]) for choice in question["choices"]] == [
        (name, name.startswith("edit")) for name in CHOICES]


@pytest.mark.parametrize("choice", CHOICES)
@pytest.mark.parametrize("access", ["read", "write"])
def test_each_answer_takes_effect_now_and_a_saved_one_in_a_new_server(world, key, access, choice):
    path = key if access == "read" else world.outside / "file"
    allows, saves = "allow" in choice, "save" in choice
    agent = open_agent(world, None, human=[{"choice": choice, "path": str(path)}])
    assert not can(agent, access, path)
    assert request(agent, access, path)["isError"] != allows
    assert can(agent, access, path) == allows
    assert user_config(world).exists() == saves
    assert can(open_agent(world, None), access, path) == (allows and saves)


def test_an_allowed_write_holds_for_the_family_across_turns_and_for_nobody_else(box):
    agent = open_agent(box, None, human=["allow-session"])
    older = agent.child()
    deny(box, agent)
    ok(request(agent, "write", box.outside))
    agent.request("turn/end")
    for member in (agent, older, agent.child()):
        ok(member.bash(WRITE_OUTSIDE))
    ok(agent.request("process/spawn", argv=as_argv(WRITE_OUTSIDE)))
    deny(box, agent.server.open(), 'touch "$O/new"')
    assert agent.status()["rules"] == [{"level": "write", "path": str(box.outside),
                                        "source": "allowed for this session"}]


def test_an_allowed_read_shows_that_secret_only_and_leaves_it_unwritable(box, key):
    agent = open_agent(box, None, human=["allow-session"])
    deny(box, agent, "cat ~/.ssh/id_rsa")
    ok(request(agent, "read", "~/.ssh/id_rsa"))
    assert agent.bash("cat ~/.ssh/id_rsa")["text"] == agent.tool("read", path=key)["text"] == "the key"
    assert not can(agent, "read", key.with_name("other")) and not can(agent, "write", key)


@pytest.mark.parametrize("hidden", [".env", "**/.env", "*"])
def test_what_the_user_hid_can_be_opened_for_reading(box, hidden):
    box.write(".env", "setting")
    box.write("other")
    agent = open_agent(box, None, config={"hide": [hidden, ".env"]}, human=["allow-session"])
    deny(box, agent, "cat .env")
    ok(request(agent, "read", ".env"))
    assert ok(agent.bash("cat .env"))["text"] == "setting"


@pytest.mark.parametrize("name, command", [("new", 'echo x > "$O/new"'), ("a/b", 'mkdir -p "$O/a/b/c"'),
                                           ("a/b", None)], ids=["file", "directories", "tool"])
def test_a_path_that_is_not_there_yet_can_be_made_once_allowed(box, name, command):
    agent = open_agent(box, None, human=["allow-session"])
    ok(request(agent, "write", box.outside / name))
    ok(agent.bash(command) if command else agent.tool("write", path=box.outside / name, content=""))
    assert (box.outside / name).exists()
    deny(box, agent)


def test_the_user_can_widen_the_path_to_a_pattern(box):
    files = [box.write(box.home / ".aws" / name, "text") for name in ("a.conf", "b.conf", "credentials")]
    agent = open_agent(box, None, human=[{"choice": "edit-allow-save", "path": "~/.aws/*.conf"}])
    assert "~/.aws/*.conf" in ok(request(agent, "read", files[0]))["text"]
    for each in (agent, open_agent(box, None)):
        assert [can(each, "read", path) for path in files] == [True, True, False]


def test_a_typed_pattern_opens_no_guard_and_no_secret(box, key):
    agent = open_agent(box, None, human=[{"choice": "edit-allow-save", "path": "~/*"}])
    ok(request(agent, "write", "~/notes"))
    assert can(agent, "write", box.write(box.home / "notes"))
    for command in ("cat ~/.ssh/id_rsa", "echo >> ~/.gitconfig", "echo >> ~/.config/cordon/config.json"):
        deny(box, agent, command)


def test_under_strict_a_request_shows_a_directory(box):
    agent = open_agent(box, None, "--strict", human=["allow-session"])
    assert "sandbox_request" in deny(box, agent, f"cat {box.outside}/file")["notes"]
    ok(request(agent, "read", box.outside))
    assert can(agent, "read", box.outside / "file") and not can(agent, "write", box.outside / "file")


def test_the_user_can_deny_more_than_was_asked(world, key):
    world.write("a.key", "text")
    agent = open_agent(world, None, human=[{"choice": "edit-deny-save", "path": "*.key"}])
    assert can(agent, "read", "a.key")
    refused(request(agent, "read", key))
    assert not can(agent, "read", "a.key") and not can(open_agent(world, None), "read", "a.key")


@pytest.mark.parametrize("typed", ["~", "/", "~/.bashrc", "~/.ssh", "/dev/none", "", None, "a\0b"], ids=repr)
def test_an_edited_path_that_cannot_be_opened_is_neither_used_nor_saved(world, key, typed):
    agent = open_agent(world, None, human=[{"choice": "edit-allow-save", "path": typed}])
    refused(request(agent, "write", world.outside))
    assert not user_config(world).exists() and agent.status()["rules"] == []
    ok(agent.bash("touch new"))


@pytest.mark.parametrize("choice", ["deny-session", "deny-save"])
def test_a_denied_path_is_not_asked_about_again_nor_granted(world, choice):
    agent = open_agent(world, "allow-all", human=[{"choice": choice, "reason": "Leave it alone."}])
    refused(request(agent, "write", world.outside), "Leave it alone.")
    for path in (world.outside, world.outside / "file"):
        refused(request(agent, "write", path), "denied it")
    child = agent.child()
    deny(world, child)
    refused(ask_grant(child, world.outside))
    assert len(agent.server.questions) == 1 and can(agent, "read", world.outside / "file")


def test_a_denied_path_stays_shut_when_what_holds_it_is_granted(world):
    inner = world.mkdir(world.outside / "inner")
    agent = open_agent(world, "allow-all", human=["deny-session"])
    refused(request(agent, "write", inner))
    deny(world, agent)
    ok(ask_grant(agent, world.outside))
    assert not can(agent, "write", inner / "new")


@pytest.mark.parametrize("answer", ["allow", "allow-forever", {}, serve.RpcError()], ids=repr)
def test_an_unknown_answer_refuses_and_is_not_remembered(world, answer):
    agent = open_agent(world, None, human=[answer, "allow-session"])
    refused(request(agent, "write", world.outside))
    deny(world, agent)
    ok(request(agent, "write", world.outside))


def test_a_child_and_a_harness_with_no_user_are_refused(world):
    refused(request(open_agent(world, "allow-all").child(), "write", world.outside), "parent")
    agent = open_agent(world, "allow-all", human=None)
    refused(request(agent, "write", world.outside), "no way to ask")
    denied(agent.bash(WRITE_OUTSIDE))
    assert untouched(world)


@pytest.mark.parametrize("access, path", [("write", "/"), ("write", "~"), ("write", "~/.ssh"), ("write", "~/.bashrc"),
                                          ("write", "~/.config/cordon/config.json"), ("write", ".cordon.json"),
                                          ("write", "../../settings.json"), ("write", "kept"), ("read", "/dev/none")])
def test_the_user_is_not_asked_for_what_cannot_be_opened(world, key, access, path):
    world.mkdir("kept")
    agent = open_agent(world, None, "--config", world.write(world.root / "settings.json", '{"protect": ["kept"]}'))
    refused(request(agent, access, path))
    assert agent.server.questions == []


def test_the_user_is_not_asked_for_what_is_allowed(world):
    agent = open_agent(world, None)
    for access, path in (("read", world.outside), ("write", "new")):
        assert "already" in ok(request(agent, access, path))["text"]


def test_an_unknown_access_is_a_bad_argument(world):
    assert open_agent(world, None).start_tool("sandbox_request", access="run", path="x").error().code == -32602


def test_no_hint_says_to_ask_for_what_the_user_has_denied(world, key):
    agent = open_agent(world, "human", human=["deny-session"])
    assert "sandbox_request" in denied(agent.tool("read", path=key))["notes"]
    refused(request(agent, "read", key))
    notes = denied(agent.tool("read", path=key))["notes"]
    assert "cannot be approved" in notes and "sandbox_request" not in notes


def test_under_pi_fs_sandbox_a_denied_write_leads_to_the_dialog(world):
    assert "sandbox_request" not in deny(world, open_agent(world, "human"))["notes"]
    config = world.write(world.root / "config.json", '{"allowWrite": ["."]}')
    agent = open_agent(world, "human", "--config", config)
    assert 'sandbox_request with access "write"' in deny(world, agent)["notes"]
