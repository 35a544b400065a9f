"""cordon setup claude."""
import json
import re

import pytest

from support.terminal import CTRL_D, Terminal

from .common import changes_nothing, claude, contents, load, move_program, refused, set_up, trust_in_claude

PREFIX = "CLAUDE_CODE_SHELL_PREFIX"
THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "echo \"}]\" 'é'"}]}
THEIRS = {"model": "opus", "env": {"A": "1"}, "hooks": {"PreToolUse": [THEIR_HOOK], "Stop": []}, "n": 1.5}

LAYOUTS = {
    "spaces": json.dumps(THEIRS, indent=4) + "\n",
    "tabs": json.dumps(THEIRS, indent="\t", ensure_ascii=False),
    "one line": json.dumps(THEIRS, separators=(",", ":")),
    "windows": "\ufeff" + json.dumps(THEIRS, indent=2).replace("\n", "\r\n") + "\r\n",
    "nothing": "",
    "a blank line": " \n",
    "empty": "{}",
    "empty on two lines": "{\n}\n",
    "empty parts": '{"env": { }, "hooks": {"PreToolUse": [\n]}}',
    "empty hooks": '{\n  "hooks": {},\n  "n": 1e3\n}\n',
    "an escaped key": '{"\\u0065nv" : {"A" : "1"} , "other": {"env": 1}}',
    "a blank prefix": '{"env": {"%s": ""}}' % PREFIX,
}


def settings_of(world):
    return world.home / ".claude/settings.json"


def answer_of(world):
    return world.home / ".config/cordon/claude.json"


def hooks_for(launcher):
    hooks = [{"type": "command", "command": f"'{launcher}' --claude-hook || exit 2", "onFailure": "block"}]
    return {"PreToolUse": [{"matcher": "*", "hooks": hooks}], "UserPromptSubmit": [{"hooks": hooks}]}


def edit(path, change):
    settings = load(path)
    change(settings)
    path.write_text(json.dumps(settings, indent=2))


def test_a_new_user_gets_three_files_and_loses_them_again(world):
    before, launcher = contents(world), world.home / ".claude/cordon-launcher"
    said = set_up(world, "claude").ok()
    assert load(settings_of(world)) == {"env": {PREFIX: str(launcher)}, "hooks": hooks_for(launcher)}
    assert load(answer_of(world)) == {"network": "off"}
    for named in (settings_of(world), answer_of(world), launcher, PREFIX, "--claude-hook"):
        assert str(named) in said
    assert "Nothing to change" in changes_nothing(world, "claude")
    assert f"removed {launcher}" in set_up(world, "claude", "--remove").ok()
    assert contents(world) == before
    assert "Nothing to change" in changes_nothing(world, "claude", "--remove")


@pytest.mark.one_user
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_settings_keep_what_they_had_and_come_back_byte_for_byte(world, layout):
    path = world.write(settings_of(world), LAYOUTS[layout], mode=0o640)
    before, launcher = contents(world), world.home / ".claude/cordon-launcher"
    expected = load(path) if LAYOUTS[layout].strip() else {}
    for event, groups in hooks_for(launcher).items():
        expected.setdefault("hooks", {}).setdefault(event, []).extend(groups)
    expected.setdefault("env", {})[PREFIX] = str(launcher)
    set_up(world, "claude").ok()
    assert json.dumps(load(path)) == json.dumps(expected)  # The order too.
    changes_nothing(world, "claude")
    set_up(world, "claude", "--remove").ok()
    assert contents(world) == before


@pytest.mark.one_user
@pytest.mark.parametrize("indent, line_end", [(2, "\n"), (4, "\r\n"), ("\t", "\n")])
def test_what_is_added_is_laid_out_like_the_rest(world, indent, line_end):
    path = world.write(settings_of(world), json.dumps({"env": {}, "a": 1}, indent=indent).replace("\n", line_end))
    set_up(world, "claude").ok()
    assert path.read_bytes().decode() == json.dumps(load(path), indent=indent).replace("\n", line_end)


def test_later_edits_outlive_the_removal(world):
    def add_theirs(settings):
        settings["env"]["B"] = "2"
        settings["hooks"]["PreToolUse"][0]["hooks"].append(THEIR_HOOK["hooks"][0])
        settings["hooks"]["PreToolUse"].append(THEIR_HOOK)

    set_up(world, "claude").ok()
    edit(settings_of(world), add_theirs)
    edit(answer_of(world), lambda config: config.update(write=["~/.npm"]))
    changes_nothing(world, "claude")
    set_up(world, "claude", "--remove").ok()
    assert load(settings_of(world)) == {"env": {"B": "2"},
                                        "hooks": {"PreToolUse": [{**THEIR_HOOK, "matcher": "*"}, THEIR_HOOK]}}
    assert load(answer_of(world)) == {"write": ["~/.npm"]}


def test_removal_works_without_the_receipts(world):
    path = world.write(settings_of(world), '{\n  "model": "opus"\n}\n')
    set_up(world, "claude").ok()
    (world.root / "state/cordon/setup.json").unlink()
    set_up(world, "claude", "--remove").ok()
    assert path.read_text() == '{\n  "model": "opus"\n}\n'


def test_another_programs_hook_with_the_same_option_stays(world):
    theirs = {"matcher": "*", "hooks": [{"type": "command", "command": "'/opt/audit' --claude-hook"}]}
    path = world.write(settings_of(world), json.dumps({"hooks": {"PreToolUse": [theirs]}}))
    before = contents(world)
    set_up(world, "claude").ok()
    assert theirs in load(path)["hooks"]["PreToolUse"]
    set_up(world, "claude", "--remove").ok()
    assert contents(world) == before


@pytest.mark.parametrize("narrow", [lambda group: group.update(matcher="Read"),
                                    lambda group: group["hooks"][0].pop("onFailure")], ids=["matcher", "failure"])
def test_a_hook_that_was_narrowed_is_made_whole_again(world, narrow):
    set_up(world, "claude").ok()
    whole = load(settings_of(world))
    edit(settings_of(world), lambda settings: narrow(settings["hooks"]["PreToolUse"][0]))
    set_up(world, "claude").ok()
    assert load(settings_of(world)) == whole


def test_a_linked_file_stays_linked_and_keeps_its_mode(world):
    target = world.write(world.home / "dotfiles/claude.json", "{}\n", mode=0o664)
    link = world.symlink(settings_of(world), "../dotfiles/claude.json")
    before = contents(world)
    set_up(world, "claude").ok()
    assert link.is_symlink() and PREFIX in load(target)["env"] and target.stat().st_mode & 0o777 == 0o664
    set_up(world, "claude", "--remove").ok()
    assert contents(world) == before


@pytest.mark.one_user
@pytest.mark.parametrize("text, says", [
    ('{\n"a": }', "settings.json:2:"),
    ('{\n\n// why\n"a": 1}', "settings.json:3: its agent cannot read a comment"),
    ('{"a": 1,}', "trailing comma"),
    ("[]", "not an object"),
    ('{"env": {}, "env": {}}', "keep one"),
    ('{"env": []}', "env is not an object"),
    ('{"hooks": {"PreToolUse": {}}}', "hooks.PreToolUse is not a list"),
    ('{"disableAllHooks": true}', "file tools unconfined"),
])
def test_settings_that_would_not_work_are_left_alone(world, text, says):
    world.write(settings_of(world), text)
    assert says in refused(world, "bad-config", "claude")


@pytest.mark.one_user
def test_the_user_learns_how_to_find_a_value_that_claude_code_rejects(world):
    world.write(settings_of(world), '{"model": 1}')
    assert "`claude doctor`" in set_up(world, "claude").ok()
    assert re.search(r"settings\.json.*model", claude(world, "doctor"), re.DOTALL)


@pytest.mark.unprivileged
def test_read_only_settings_stop_it_before_anything_is_written(world):
    world.write(settings_of(world), "{}", mode=0o444)
    assert "cannot write" in refused(world, "bad-config", "claude")


def test_a_strangers_file_is_not_taken_for_the_launcher(world):
    world.write(world.home / ".claude/cordon-launcher", "#!/bin/sh\n")
    assert "is not cordon's" in refused(world, "bad-config", "claude")
    changes_nothing(world, "claude", "--remove")


@pytest.mark.one_user
@pytest.mark.parametrize("options, typed", [(["--yes"], b""), ([], b"y\nn\n")])
def test_another_prefix_is_replaced_only_with_leave_and_comes_back(world, options, typed):
    path = world.write(settings_of(world), '{"env": {"%s": "\\/opt\\/logger"}}' % PREFIX)
    before = contents(world)
    assert "--yes" in refused(world, "bad-config", "claude")
    assert "/opt/logger" in set_up(world, "claude", *options, input=typed).ok()
    assert load(path)["env"][PREFIX].endswith("/cordon-launcher")
    changes_nothing(world, "claude")
    set_up(world, "claude", "--remove").ok()
    assert contents(world) == before


def test_a_prefix_in_the_environment_is_pointed_out(world):
    assert "/opt/logger" in set_up(world, "claude", env={PREFIX: "/opt/logger"}).ok()


@pytest.mark.one_user
def test_another_set_up_during_the_question_keeps_its_receipts(world):
    before = contents(world)
    terminal = Terminal(world, [world.program, "setup", "claude"])
    terminal.expect(r"network\?")
    set_up(world, "mcp", "pi").ok()
    terminal.type("\n")
    assert terminal.wait() == 0
    set_up(world, "mcp", "pi", "--remove").ok()
    set_up(world, "claude", "--remove").ok()
    assert contents(world) == before


def test_a_prefix_that_the_user_set_later_stays(world):
    set_up(world, "claude").ok()
    edit(settings_of(world), lambda settings: settings["env"].update({PREFIX: "/opt/logger"}))
    set_up(world, "claude", "--remove").ok()
    assert load(settings_of(world)) == {"env": {PREFIX: "/opt/logger"}}


@pytest.mark.one_user
def test_the_network_is_off_until_the_user_says_otherwise(world):
    assert "--net on|off" in set_up(world, "claude").err
    for options, typed, stored in [([], b"", "off"), ([], b"Yes\r\n", "on"), ([], b"", "on"), ([], b"\n", "on"),
                                   ([], b"n", "off"), (["--yes"], b"", "off"), (["--net", "on"], b"n\n", "on")]:
        set_up(world, "claude", *options, input=typed).ok()
        assert load(answer_of(world)) == {"network": stored}, (options, typed)
    assert "not an answer" in refused(world, "usage", "claude", input=b"perhaps\n")


@pytest.mark.one_user
@pytest.mark.parametrize("typed, stored", [("y\n", "on"), ("\n", "off"), (CTRL_D, "off")])
def test_a_terminal_is_asked_until_it_answers(world, typed, stored):
    terminal = Terminal(world, [world.program, "setup", "claude"])
    terminal.expect(r"network\? \[y/N\] ")
    terminal.type("perhaps\n")
    terminal.expect(r"network\? \[y/N\] ")
    terminal.type(typed)
    assert terminal.wait() == 0
    assert load(answer_of(world)) == {"network": stored}


@pytest.mark.one_user
def test_an_edit_made_during_the_question_is_not_overwritten(world):
    path = world.write(settings_of(world), "{}")
    terminal = Terminal(world, [world.program, "setup", "claude"])
    terminal.expect(r"network\?")
    path.write_text('{"model": "opus"}')
    terminal.type("\n")
    assert terminal.wait() == 125 and "run this again" in terminal.transcript
    assert load(path) == {"model": "opus"}


@pytest.mark.one_user
@pytest.mark.parametrize("text", [
    '{\n  "write": ["~/.npm"] // for npm\n}\n',
    '{ // mine\n  "write": [],\n}',
    '{/* a */"write": [] /* b */}',
    "{\n  // nothing yet\n}\n",
    "// nothing yet",
    "{ /* nothing yet */}",
    '{"network": false /* for now */}',
    '{"network": "on"}',
])
def test_the_users_own_keys_and_comments_stay_beside_the_answer(world, text):
    path = world.write(answer_of(world), text)
    set_up(world, "claude", "--net", "on").ok()
    assert world.plan("--config", path)["network"] != world.plan()["network"]
    set_up(world, "claude", "--net", "off").ok()
    assert world.plan("--config", path)["network"] == world.plan()["network"]
    set_up(world, "claude", "--remove").ok()
    assert path.read_text() == text


@pytest.mark.one_user
def test_the_launcher_passes_everything_on_and_blocks_when_cordon_is_gone(world):
    program = move_program(world, "it's a \"$(dir)\" -x")
    directory = world.root / "claude's \"$HOME\" dir"
    set_up(world, "claude", env={"CLAUDE_CONFIG_DIR": directory}).ok()
    settings = load(directory / "settings.json")
    prefix = [settings["env"][PREFIX], "echo  'a b'"]
    hook = ["/bin/sh", "-c", settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]]

    world.write(program, '#!/bin/sh\nprintf "<%s>" "$@"; cat\n', mode=0o755)
    assert world.host(prefix, input=b"in") == "<--claude-shell><echo  'a b'>in"
    assert world.host(hook, input=b"in") == "<--claude-hook>in"
    program.unlink()
    for command in (prefix, hook):
        result = world.call(command)
        assert result.code == 2 and f"{program} is missing" in result.err and "cordon setup claude" in result.err
    (directory / "cordon-launcher").unlink()
    assert world.call(hook).code == 2


@pytest.mark.one_user
def test_a_rerun_follows_the_program_and_mends_the_launcher(world):
    set_up(world, "claude").ok()
    launcher, settings = world.home / ".claude/cordon-launcher", settings_of(world).read_bytes()
    launcher.chmod(0o644)
    program = move_program(world, "elsewhere")
    set_up(world, "claude").ok()
    assert f"'{program}'" in launcher.read_text() and launcher.stat().st_mode & 0o100
    assert settings_of(world).read_bytes() == settings


@pytest.mark.one_user
def test_a_directory_that_claude_code_would_split_is_refused(world):
    assert "' -'" in refused(world, "bad-path", "claude", env={"CLAUDE_CONFIG_DIR": world.root / "work - old"})


@pytest.mark.one_user
def test_claude_code_reads_the_prefix_and_still_starts_a_server(world):
    directory = world.root / "claude's dir"
    env = {"CLAUDE_CONFIG_DIR": directory}
    trust_in_claude(world, directory / ".claude.json",
                    mcpServers={"theirs": {"command": str(world.toolbox.cordon), "args": ["mcp"]}})
    program = move_program(world, "bin")
    set_up(world, "claude", env=env).ok()
    assert "Connected" in claude(world, "mcp", "list", env=env)
    program.unlink()
    assert "Failed to connect" in claude(world, "mcp", "list", env=env)
