"""The format whose key is `sandbox`."""
import pytest

from support import servers
from support.world import HIDDEN, PINNED, UNREACHABLE

from .config_files import FULL_ACCESS, assert_access, environment_of, given, user_file, warnings_of

pytestmark = pytest.mark.one_user


def settings(world, **sandbox):
    return given(world, {"theme": "dark", "orchestration": {"sandboxed": True}, "sandbox": sandbox})


def test_pis_other_settings_pass_without_a_word(world):
    options = settings(world, enabled=True, network=False, readOnly=False, allowedPaths=["<workspace>"])
    plan = world.plan(*options)
    assert (plan["files"][0]["format"], plan["strict"]) == ("pi-settings", True)
    assert warnings_of(world, *options) == []


def test_only_the_allowed_paths_are_there(box):
    shared = box.in_tmp() / "f"
    options = settings(box, allowedPaths=["<workspace>", box.outside / "data"], deniedPaths=["<workspace>/secrets"])
    assert_access(box, {"a": "rw", box.outside / "data/f": "rw", "secrets/key": "", "secrets2": "rw",
                        box.outside / "file": "", "~/.gitconfig": "", shared: ""}, *options)


def test_the_repository_is_not_added_to_the_allowed_paths(box):
    box.repository()
    assert_access(box, {"src/main.c": "rw", "README": ""}, *settings(box, allowedPaths=["<workspace>"]), cwd="src")


def test_without_allowed_paths_the_workspace_is_allowed(box):
    assert_access(box, {"a": "rw", box.outside / "file": ""}, *settings(box, enabled=True))


def test_read_only_applies_to_every_allowed_path(box):
    options = settings(box, readOnly=True, allowedPaths=["<workspace>", box.outside])
    assert_access(box, {"a": "r", box.outside / "file": "r", "~/.gitconfig": ""}, *options)


def test_denied_paths_beat_every_allowed_path(box):
    options = settings(box, allowedPaths=[".", "a/deep", "a/deep/f", "same"], deniedPaths=["a", "same"])
    assert_access(box, {"a/deep/f": "", "a/deep/g": "", "a/option/f": "", "a/shown": "", "same/f": "", "b": "rw"},
                  *options, "--write", "a/option", "--read", "a/shown")
    box.denies("mv a b2", *options, says=PINNED)


def test_a_denied_path_that_is_absent_cannot_be_made(box):
    box.denies("mkdir -p a/deep; echo x > a/deep/f", *settings(box, deniedPaths=["a"]), says=HIDDEN + "|" + PINNED)


def test_the_paths_are_no_patterns(box):
    box.mkdir(box.outside / "*")
    options = settings(box, allowedPaths=[".", box.outside / "*"], deniedPaths=["[ab]", "c*", "d["])
    assert_access(box, {"[ab]": "", "a": "rw", "c*": "", "cc": "rw", "d[": "", box.outside / "file": ""}, *options)


@pytest.mark.parametrize("sandbox", [{"allowedPaths": ["<workspace>/sub"]}, {"allowedPaths": []},
                                     {"allowedPaths": ["."], "deniedPaths": ["<workspace>"]}], ids=str)
def test_the_working_directory_must_be_allowed(world, sandbox):
    world.mkdir("sub")
    assert str(world.ws) in world.refuses_to_start("cwd-not-allowed", *settings(world, **sandbox))


def test_home_and_the_temporary_directory_are_private_and_empty(box):
    script = 'find "$HOME" "$TMPDIR" -mindepth 1; touch "$HOME/a" "$TMPDIR/b"; echo "$HOME"'
    for _ in range(2):
        (home,) = box.run(script, *settings(box, allowedPaths=["."])).ok().splitlines()
        assert home != str(box.home)


def test_the_environment_is_the_path_the_terminal_the_locale_and_what_is_passed(world):
    env = {"TERM": "vt100", "LC_TIME": "C", "TOKEN": "secret", "ASKED": "1"}
    found = environment_of(world, *settings(world), "--env", "ASKED", "--env", "NEW=2", env=env)
    assert set(found) == {"PATH", "TERM", "LANG", "LC_TIME", "HOME", "TMPDIR", "ASKED", "NEW"}
    assert (found["TERM"], found["PATH"]) == ("vt100", world.env["PATH"])


def test_the_network_is_off_unless_it_is_asked_for(box):
    server = servers.on_loopback(box)
    servers.assert_unreachable(box, server, *settings(box, enabled=True), says=UNREACHABLE)
    assert box.run(server.client(), *settings(box, network=True)).ok() == servers.GREETING


def test_enabled_false_runs_unconfined_and_says_so(world):
    options = settings(world, enabled=False, network=False, readOnly=True, allowedPaths=["a"], deniedPaths=["."])
    result = world.run('echo x > new; echo x > "$O/new"; echo "$HOME"', *options, quiet=False)
    assert (result.ok(), result.one("start")["mode"]) == (f"{world.home}\n", FULL_ACCESS)
    assert str(options[1]) in result.err and "unconfined" in result.err


def test_a_mode_option_confines_again_with_the_files_rules(box):
    user_file(box, {"sandbox": {"enabled": False, "deniedPaths": ["a"]}})
    options = ["--mode", "workspace-write"]
    assert_access(box, {"a": "", "b": "rw", box.outside / "file": ""}, *options)
    assert not any("unconfined" in warning for warning in warnings_of(box, *options))


def test_an_unknown_key_in_the_block_warns_with_the_nearest(world):
    (warning,) = warnings_of(world, *settings(world, deniedPath=["a"]))
    assert ':1: unknown key "deniedPath"' in warning and '"deniedPaths"' in warning
