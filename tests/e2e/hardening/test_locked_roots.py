"""No command locks a root that holds a protection. If one is locked anyway, no later command finds it unprotected."""
import pytest

from broker.common import earn_grant, open_agent
from config.config_files import user_file

from .locks import assert_refused_while_locked

pytestmark = pytest.mark.unprivileged


def add_worktree(box):
    """Makes the workspace a linked worktree, and gives the main one."""
    main = box.repository(box.outside / "main")
    box.host(["git", "-C", main, "worktree", "add", "-q", box.ws])
    return main


@pytest.mark.parametrize("mode", ["0", "u-x", "u-r"])
def test_a_root_with_a_protection_cannot_be_locked(box, mode):
    main = add_worktree(box)
    box.denies(["chmod", mode, box.ws])
    box.denies(["chmod", mode, main / ".git"])
    box.denies(["chmod", mode, box.outside], "--write", box.outside, "--hide", box.outside / "file")


def test_other_changes_to_a_roots_mode_work(box):
    other = box.mkdir(box.outside / "other")
    script = f"chmod 700 .; chmod 0 {other}; stat -c %a . {other}; chmod 755 {other}"
    assert box.run(script, "--write", other).ok().split() == ["700", "0"]


def test_a_locked_root_that_a_key_is_linked_into_stops_the_run(world):
    world.symlink(world.home / ".ssh/id", world.outside / "file")
    assert_refused_while_locked(world, world.outside, "--write", world.outside)


def test_so_does_one_with_the_reviewers_script(world):
    user_file(world, {"autoReview": {"command": ["/bin/sh", world.outside / "file"]}})
    assert_refused_while_locked(world, world.outside, "--write", world.outside)


def test_so_does_one_with_a_secret(world):
    world.write(world.home / ".cargo/credentials.toml", "token")
    assert_refused_while_locked(world, world.home / ".cargo", "--write", "~/.cargo")


def test_so_does_one_with_what_the_user_hides(world):
    assert_refused_while_locked(world, world.outside, "--write", world.outside, "--hide", world.outside / "file")


def test_so_does_a_locked_workspace(world):
    options = ["--no-config", "--workspace", world.ws, "--write", world.ws]
    assert_refused_while_locked(world, world.ws, *options, cwd=world.outside)


@pytest.mark.parametrize("part, mode", [("", "0"), (".git", "0"), (".git/worktrees", "0"), (".git/worktrees", "u-r"),
                                        (".git/worktrees/{}", "0")])
def test_so_does_any_lock_on_a_linked_worktrees_git_directory(world, part, mode):
    assert_refused_while_locked(world, add_worktree(world) / part.format(world.ws.name), mode=mode)


def test_a_lock_where_no_command_can_write_stops_nothing(world):
    world.write(world.home / ".docker/config.json", "token")
    world.host("chmod 0 ~/.docker")
    result = world.run("chmod 700 ~/.docker; cat ~/.docker/config.json")
    world.host("chmod 700 ~/.docker")
    assert result.all("start") and result.code == 1 and not result.out


@pytest.mark.backends("namespaces")
def test_a_nested_run_takes_what_the_outer_hides_for_no_lock(box):
    box.repository()
    assert box.run([box.program, "run", "--", "echo", "ran"], "--hide", ".git").ok() == "ran\n"


def test_a_root_in_a_directory_that_cannot_be_listed_keeps_what_a_pattern_hides(box):
    box.write("sub/deep/.env", "token")
    box.host("chmod 100 sub")
    assert box.host("cat sub/deep/.env") == "token"
    result = box.run("cat sub/deep/.env", "--write", "sub/deep", "--hide", "**/.env")
    assert result.all("start") and result.out == ""


@pytest.mark.parametrize("guard", [".git/hooks/pre-commit", ".mcp.json"])
def test_a_granted_repository_keeps_its_guards_when_it_is_locked(box, guard):
    other = box.repository(box.outside / "other")
    agent = open_agent(box, "allow-all")
    earn_grant(agent, other)
    assert agent.bash(f"chmod 0 {other}")["exitCode"] == 1
    box.host(["chmod", "0", other])
    agent.bash(f"chmod 755 {other}; echo planted >{other}/{guard}")
    box.host(["chmod", "755", other])
    assert not (other / guard).exists()
    box.host(f"echo planted >{other}/{guard}")
