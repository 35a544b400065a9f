"""The keys of cordon's own format."""
import pytest

from support import servers
from support.toolbox import CHECKOUT
from support.world import HIDDEN, PINNED, UNREACHABLE

from .config_files import SECRET, allows, assert_access, environment_of, given, make_files, user_file

pytestmark = pytest.mark.one_user


def test_rules_take_paths_and_patterns(box):
    box.mkdir(box.home / "cache")
    options = given(box, {"write": ["~/cache"], "read": ["docs", "*.lock", SECRET], "hide": ["**/.env"]})
    assert_access(box, {"~/cache/f": "rw", "docs/f": "r", "a.lock": "r", SECRET: "r", ".env": "", "a/b/.env": "",
                        "a/b/f": "rw", "~/.aws/config": ""}, *options)


def test_protect_takes_writing_away_and_shows_nothing(box):
    options = given(box, {"protect": ["docs", "*.lock", "private/f", SECRET], "hide": ["private"]})
    assert_access(box, {"docs/d/f": "r", "a.lock": "r", "private/f": "", SECRET: "", "docs2": "rw"}, *options)
    box.denies("mv docs moved", *options, says=PINNED)
    box.denies("echo x > new.lock", *options, says=PINNED)


def test_a_more_specific_write_beats_protect(box):
    options = given(box, {"protect": ["docs"], "write": ["docs/out"]})
    assert_access(box, {"docs/f": "r", "docs/out/f": "rw"}, *options)


def test_protect_leaves_the_standard_devices_and_shared_memory(box):
    options = given(box, {"protect": ["/dev/null", "/dev/shm", "."]})
    box.run('echo x > /dev/null; name=$(mktemp -p /dev/shm); rm "$name"', *options).ok()
    box.denies("echo x > new", *options)


def test_unhide_shows_what_is_hidden_and_takes_no_writing_away(box):
    options = given(box, {"hide": ["private", "same"], "unhide": ["private/shown", "same", "free", SECRET]})
    assert_access(box, {"private/f": "", "private/shown": "r", "same": "r", "free": "rw", SECRET: "r",
                        "~/.aws/config": ""}, *options)


def test_an_unhide_pattern_covers_the_files_that_exist(box):
    options = given(box, {"hide": ["private"], "unhide": ["private/*.pub"]})
    assert_access(box, {"private/a.pub": "r", "private/a": ""}, *options)
    assert not allows(box, "read", "private/later.pub", *options)


def test_strict_shows_only_what_is_named(box):
    options = given(box, {"strict": True, "read": ["~/docs"]})
    assert_access(box, {"a": "rw", "~/docs/f": "r", "~/other": "", box.outside / "file": ""}, *options)


def test_include_git_root_false_keeps_to_the_workspace(box):
    box.repository()
    assert_access(box, {"README": "r", "src/main.c": "rw"}, *given(box, {"includeGitRoot": False}), cwd="src")
    assert_access(box, {"README": "rw"}, *given(box, {"includeGitRoot": True}), cwd="src")


@pytest.mark.parametrize("on, off", [("on", "off"), (True, False)])
def test_network_takes_a_word_or_a_boolean(box, on, off):
    server = servers.on_loopback(box)
    servers.assert_unreachable(box, server, *given(box, {"network": off}), says=UNREACHABLE)
    assert box.run(server.client(), *given(box, {"network": on})).ok() == servers.GREETING


def test_allowed_sockets_add_up_and_start_at_the_workspace(world):
    paths = [servers.at_path(world, path).address for path in (world.ws / "a", world.home / "b", world.outside / "c")]
    user_file(world, {"allowSockets": ["a", "~/b"]})
    assert sorted(world.plan("-w", world.ws, "--allow-socket", "c", cwd=world.outside)["sockets"]) == sorted(paths)


@pytest.mark.parametrize("env", [{"A": "x=y", "B": "", "K": "kept"}, ["A=x=y", "B=", "K", "ABSENT"]], ids=str)
def test_env_is_an_object_or_a_list(world, env):
    found = environment_of(world, *given(world, {"env": env, "clearEnv": True}), env={"K": "kept"})
    assert found == {"A": "x=y", "B": "", "K": "kept"}


def test_timeout_ends_the_command_unless_an_option_gives_more(world):
    user_file(world, {"timeout": 0.001})
    assert world.run(["sleep", "1000"]).one("exit")["timedOut"]
    world.run(["sleep", "0.05"], "--timeout", "1000").ok()


def test_backend_chooses_the_back_end_unless_an_option_does(box):
    backend, box.backend = box.backend, None
    assert box.run(["true"], *given(box, {"backend": backend})).one("start")["backend"] == backend
    assert box.plan(*given(box, {"backend": "seatbelt"}), "--backend", backend)["backend"] == backend


def test_require_refuses_a_loss_unless_a_later_layer_asks_for_best_effort(world):
    user_file(world, {"require": True})
    world.refuses_to_start("protection-lost", "--no-supervisor")
    assert "denial-records" in world.run(["true"], "--no-supervisor", "--best-effort").lost


def test_best_effort_runs_without_a_rule_unless_a_later_layer_requires_all(world):
    user_file(world, {"bestEffort": True, "mode": "danger-full-access", "hide": ["a"]})
    assert "user-rules" in world.run(["true"]).lost
    world.refuses_to_start("rule-unenforceable", "--require")


def test_a_runner_that_is_none_is_refused(world):
    world.refuses_to_start("runner-failed",
                           *given(world, {"runnerCommand": ["env"], "runnerFailureSignatures": ["fatal"]}))


def test_the_example_in_the_manual_works(box):
    example = (CHECKOUT / "docs/cordon-config.5.scd").read_text().split("# EXAMPLE")[1].split("```")[1]
    make_files(box, "~/fixtures/f", "sub/.env")
    options = given(box, example)
    box.run("echo x > ../fixtures/new", *options).ok()
    box.denies("cat sub/.env", *options, says=HIDDEN)
