"""A saved answer changes one list in one file, and nothing else."""
import codecs
import json
import os

import pytest

from support import serve

from .common import can, ok, open_agent, request, user_config

pytestmark = pytest.mark.unprivileged

COMMENTED = """// My settings, with "write": [ in a comment.
{
\t/* Café */
\t"approvalMode": "human", // Ask me.
\t"write": [
\t\t"~/notes", // Mine.
\t],
}
"""


def save(world, path, *options, access="write", choice="allow-save", **opening):
    agent = serve.start(world, *options, human=[choice]).open(**opening)
    assert request(agent, access, path)["isError"] == choice.startswith("deny")
    return agent


def saved(world, path=None):
    return json.loads(world.read(path or user_config(world)))


@pytest.mark.parametrize("access, choice, own, other", [
    ("write", "allow-save", "write", "allowWrite"), ("write", "deny-save", "protect", "denyWrite"),
    ("read", "allow-save", "unhide", "allowRead"), ("read", "deny-save", "hide", "denyRead")])
@pytest.mark.parametrize("format", ["cordon", "pi-fs-sandbox"])
def test_each_answer_has_its_key_in_each_format(world, format, access, choice, own, other):
    before = {"network": "on"} if format == "cordon" else {"enabled": True, "allowWrite": ["."]}
    key = own if format == "cordon" else other
    config = world.write(world.root / "config.json", json.dumps(before))
    path = world.write(world.home / ".aws/credentials") if access == "read" else world.outside / "file"
    save(world, path, "--config", config, access=access, choice=choice)
    assert saved(world, config) == {**before, key: [str(path), *before.get(key, [])]}
    assert can(open_agent(world, None, "--config", config), access, path) == (choice == "allow-save")
    assert not user_config(world).exists()


def test_a_first_allow_write_keeps_the_workspace_writable(world):
    config = world.write(world.root / "config.json", '{"denyRead": []}')
    save(world, world.outside, "--config", config)
    agent = open_agent(world, None, "--config", config)
    assert all(can(agent, "write", place / "new") for place in (world.ws, world.outside, world.in_tmp()))


@pytest.mark.parametrize("mark, encoding, ending", [
    (b"", "utf-8", "\n"), (codecs.BOM_UTF8, "utf-8", "\r\n"), (b"", "utf-8", "\r"), (b"", "utf-16-le", "\n"),
    (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n"), (codecs.BOM_UTF16_BE, "utf-16-be", "\n"),
    (codecs.BOM_UTF32_LE, "utf-32-le", "\n")], ids=repr)
def test_comments_layout_and_encoding_stay(world, mark, encoding, ending):
    def stored(text):
        return mark + text.replace("\n", ending).encode(encoding)

    path = world.mkdir(world.outside / "größe😀")
    config = world.write(user_config(world), stored(COMMENTED))
    save(world, path)
    assert config.read_bytes() == stored(COMMENTED.replace('\t\t"~', f'\t\t"{path}",\n\t\t"~'))


@pytest.mark.parametrize("before", ["", "// Nothing yet.", "{}", "{ /* } */ }", '{"write":[]}', '{"write": [/* ] */]}',
                                    '{"env": {"write": "x"}}', '{"wr\\u0069te": ["~/a"]}', '{ // Mine.\n"hide": []}'])
def test_any_valid_file_takes_a_rule_and_loses_no_character(world, before):
    config = world.write(user_config(world), before)
    save(world, world.outside)
    rest = iter(config.read_text())
    assert all(character in rest for character in before)
    world.cordon("check", "write", world.outside / "file").ok()


def test_the_file_that_init_writes_takes_a_rule(world):
    world.cordon("init", "--global").ok()
    before = world.read(user_config(world)).splitlines()
    save(world, world.outside)
    assert len(set(before) - set(world.read(user_config(world)).splitlines())) <= 1
    world.cordon("check", "write", world.outside / "file").ok()


def test_the_file_is_replaced_in_one_step_and_keeps_its_mode(world):
    config = world.write(user_config(world), "{}", 0o600)
    with open(config) as reader:
        save(world, world.outside)
        assert reader.read() == "{}"
    assert (saved(world), config.stat().st_mode & 0o777) == ({"write": [str(world.outside)]}, 0o600)
    assert os.listdir(config.parent) == ["config.json"]


def test_a_linked_file_stays_a_link(world):
    real = world.write(world.home / "dotfiles/cordon.json", "{}")
    world.symlink(user_config(world), "../../dotfiles/cordon.json")
    save(world, world.outside)
    assert user_config(world).is_symlink() and saved(world, real) == {"write": [str(world.outside)]}


def test_servers_that_save_at_once_lose_nothing_and_repeat_nothing(world):
    paths = [str(world.outside / name) for name in "abcdda"]
    agents = [serve.start(world, human=[serve.DEFER]).open() for _ in paths]
    calls = [agent.start_tool("sandbox_request", access="write", path=path) for agent, path in zip(agents, paths)]
    world.write(user_config(world), '{"network": "on"}')
    for question in [agent.server.question() for agent in agents]:
        question.answer("allow-save")
    for call in calls:
        ok(call.result())
    assert (sorted(saved(world)["write"]), saved(world)["network"]) == (sorted(set(paths)), "on")


@pytest.mark.parametrize("name", ["a*", "a?", "[a]b", "{ab,c}", 'a"\\b', "a\nb", "$HOME ~ "], ids=repr)
@pytest.mark.parametrize("edits", [False, True], ids=["asked", "edited"])
def test_an_odd_name_is_saved_as_itself(world, name, edits):
    path, lookalike = world.mkdir(world.outside / name), world.mkdir(world.outside / "ab")
    agent = open_agent(world, None, human=[
        lambda question: {"choice": "edit-allow-save" if edits else "allow-save", "path": question["path"]}])
    ok(request(agent, "write", path))
    for each in (agent, open_agent(world, None)):
        assert can(each, "write", path / "new") and not can(each, "write", lookalike / "new")


def test_it_goes_to_the_last_trusted_file_and_never_the_projects(world):
    first, last, untrusted = [world.write(world.root / f"{name}.json", "{}") for name in ("first", "last", "untrusted")]
    others = [first, untrusted, world.write(".cordon.json", "{}"), world.write(user_config(world), "{}")]
    world.cordon("trust").ok()
    save(world, world.outside, files=[{"path": first, "trusted": True}, {"path": last, "trusted": True},
                                      {"path": untrusted}])
    assert saved(world, last) == {"write": [str(world.outside)]}
    assert [saved(world, path) for path in others] == [{}] * 4


def test_a_harnesss_file_without_such_keys_leaves_it_to_the_users_own(world):
    theirs = world.write(world.root / "pi-sandbox.json", "{}")
    files = [{"path": theirs, "trusted": True}]
    save(world, world.outside, files=files)
    assert (saved(world, theirs), saved(world)) == ({}, {"write": [str(world.outside)]})
    assert can(serve.start(world).open(files=files), "write", world.outside / "file")


@pytest.mark.parametrize("name, content", [(None, None), ("pi-sandbox.json", "{}"),
                                           ("settings.json", '{"sandbox": {"enabled": true}}')])
def test_with_nowhere_to_save_it_holds_for_the_session_and_the_user_is_told(world, name, content):
    options = ["--config", world.write(world.root / name, content)] if name else ["--no-config"]
    agent = save(world, world.outside, *options)
    assert "this session only" in agent.server.notices[-1] and not user_config(world).exists()
    assert can(agent, "write", world.outside / "file")
    assert not name or world.read(world.root / name) == content


@pytest.mark.parametrize("fault", ["broken", "unwritable directory", "read-only file", "not UTF-8"])
def test_when_saving_fails_the_file_stays_and_the_user_is_told(world, fault):
    config = world.write(user_config(world), "{}", 0o444 if fault == "read-only file" else 0o644)
    agent = open_agent(world, None, human=["allow-save"])
    link = world.symlink("link", world.mkdir(world.outside / ("\udcff" if fault == "not UTF-8" else "plain")))
    if fault == "broken":
        config.write_text('{"hide": [')
    if fault == "unwritable directory":
        config.parent.chmod(0o555)
    before = config.read_text()
    ok(request(agent, "write", link))
    assert config.read_text() == before and "this session only" in agent.server.notices[-1]
    assert can(agent, "write", link / "new")
