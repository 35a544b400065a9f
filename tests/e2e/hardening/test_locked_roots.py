"""No command locks a root that holds a protection. If one is locked anyway, the next cannot unlock it and find none."""
import pytest

from broker.common import earn_grant, open_agent
from config.config_files import user_file

pytestmark = pytest.mark.unprivileged


def run_while_locked(box, directory, script, *options, **keywords):
    """Gives what the script prints after it has tried to unlock the directory."""
    script = f"chmod 755 {directory} || :; {script}"
    box.host(["chmod", "0", directory])
    result = box.run(script, *options, **keywords)
    box.host(["chmod", "755", directory])
    if "--no-supervisor" in box.options:
        assert f"cannot look into {directory}," in result.failed_with("bad-path")
    else:
        assert result.all("start"), str(result)
    return result.out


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


def test_a_locked_root_keeps_a_key_that_is_linked_into_it(any_box):
    box = any_box
    box.symlink(box.home / ".ssh/id", box.outside / "file")
    script = f"cat {box.outside}/file"
    assert box.host(script) == "original\n"
    assert run_while_locked(box, box.outside, script, "--write", box.outside) == ""


def test_a_locked_root_keeps_the_reviewers_script(any_box):
    box = any_box
    user_file(box, {"autoReview": {"command": ["/bin/sh", box.outside / "file"]}})
    script = f"echo >>{box.outside}/file && echo planted"
    assert box.host(script) == "planted\n"
    assert run_while_locked(box, box.outside, script, "--write", box.outside) == ""


def test_a_locked_main_work_tree_keeps_the_hooks_of_a_linked_one(any_box):
    box = any_box
    main = add_worktree(box)
    script = f"echo >>{main}/.git/hooks/pre-commit && echo planted"
    assert box.host(script) == "planted\n"
    assert run_while_locked(box, main, script, "--write", main) == ""


@pytest.mark.parametrize("guard", [".git/hooks/pre-commit", ".git/config", ".cordon.json"])
def test_a_locked_workspace_keeps_its_guards(any_box, guard):
    box = any_box
    box.repository()
    box.write(".cordon.json", "{}")
    script = f'echo >>"$W/{guard}" && echo planted'
    assert box.host(script) == "planted\n"
    options = ["--no-config", "--workspace", box.ws, "--write", box.ws]
    assert run_while_locked(box, box.ws, script, *options, cwd=box.outside) == ""


def test_a_locked_root_keeps_its_secrets(any_box):
    box = any_box
    script = f"cat {box.write(box.home / '.cargo/credentials.toml', 'token')}"
    assert box.host(script) == "token"
    assert run_while_locked(box, box.home / ".cargo", script, "--write", "~/.cargo") == ""


def test_a_locked_root_keeps_what_the_user_hides(any_box):
    box = any_box
    script = f"cat {box.outside}/file"
    assert box.host(script) == "original\n"
    assert run_while_locked(box, box.outside, script, "--write", box.outside, "--hide", box.outside / "file") == ""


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
