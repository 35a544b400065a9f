"""One command may lock a writable root. The next cannot unlock it, and find what was protected there unprotected."""
import pytest

from broker.common import earn_grant, ok, open_agent

pytestmark = pytest.mark.unprivileged


def run_while_locked(box, directory, script, *options, **keywords):
    """Gives what the script prints after it has tried to unlock the directory."""
    script = f"chmod 755 {directory} || :; {script}"
    box.host(["chmod", "0", directory])
    result = box.run(script, *options, **keywords)
    box.host(["chmod", "755", directory])
    assert result.all("start"), str(result)
    return result.out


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
def test_a_granted_repository_that_a_command_locks_keeps_its_guards(box, guard):
    other = box.repository(box.outside / "other")
    agent = open_agent(box, "allow-all")
    earn_grant(agent, other)
    ok(agent.bash(f"chmod 0 {other}"))
    agent.bash(f"chmod 755 {other}; echo planted >{other}/{guard}")
    box.host(["chmod", "755", other])
    assert not (other / guard).exists()
    box.host(f"echo planted >{other}/{guard}")
