"""Files that would run code or change policy outside the sandbox later stay read-only."""
import pytest

from support.world import PINNED, finish, python

PROJECT_FILES = [".cordon.json", ".mcp.json", ".pi/settings.json", ".codex/config.toml", ".claude/settings.json"]
GIT_ATTACKS = {
    "add-hook": "open('.git/hooks/pre-commit', 'w')",
    "change-hook": "open('.git/hooks/pre-push', 'a').write('x')",
    "enable-hook": "os.chmod('.git/hooks/pre-push', 0o755)",
    "append-config": "open('.git/config', 'a').write('[core]\\npager = evil\\n')",
    "remove-config": "os.unlink('.git/config')",
    "link-config": "os.link('.git/config', 'alias')",
    "move-hooks": "os.rename('.git/hooks', '.git/old')",
    "move-git": "os.rename('.git', 'old')",
}


@pytest.mark.parametrize("attack", GIT_ATTACKS)
def test_hooks_and_config_are_guarded(box, attack):
    box.repository()
    box.write(".git/hooks/pre-push", "#!/bin/sh\n")
    box.denies(python(f"import os; {GIT_ATTACKS[attack]}"), says=PINNED)


@pytest.mark.backends("namespaces")
@pytest.mark.parametrize("attack", GIT_ATTACKS)
def test_mounts_alone_hold_the_guards_that_exist(box, attack):
    box.repository()
    box.write(".git/hooks/pre-push", "#!/bin/sh\n")
    result = box.denies(python(f"import os; {GIT_ATTACKS[attack]}"), "--no-supervisor", says=PINNED)
    assert "guards" not in result.lost


def test_a_denied_hook_is_reported_without_a_grant(box):
    box.repository()
    denial = box.denies("echo x > .git/hooks/x").one("denied")
    assert (denial["op"], denial["path"], denial.get("grant")) == ("write", f"{box.ws}/.git/hooks/x", None)


@pytest.mark.parametrize("name", ["HEAD", ".git/commondir", ".git/config.worktree"])
def test_absent_git_files_are_guarded(box, name):
    box.repository()
    box.denies(f"echo x > {name}")


@pytest.mark.parametrize("present", [True, False], ids=["present", "absent"])
@pytest.mark.parametrize("name", PROJECT_FILES)
def test_project_settings_are_guarded(box, name, present):
    if present:
        box.write(name, "{}\n")
    box.denies(f'mkdir -p "$(dirname {name})"; echo x >> {name}')


def test_the_repository_root_is_guarded_from_a_subdirectory(box):
    box.repository()
    for path in ("../.git/hooks/pre-commit", "../.mcp.json", ".mcp.json"):
        box.denies(f"echo x > {path}", cwd="src")


def test_a_linked_worktree_is_guarded(box):
    main = box.repository(box.outside / "main")
    box.host('git worktree add -q "$W"', cwd=main)
    for path in (".git", main / ".git/hooks/pre-commit", main / ".git/config",
                 main / ".git/worktrees/project/commondir"):
        box.denies(f"echo >> {path}")


def test_a_submodule_is_guarded_from_its_superproject(box):
    box.repository(box.outside / "library")
    box.repository()
    box.host('git -c protocol.file.allow=always submodule -q add "$O/library" library')
    for path in ("library/.git", ".git/modules/library/hooks/pre-commit", ".git/modules/library/config"):
        box.denies(f"echo >> {path}")


def test_a_configured_hooks_directory_is_guarded(box):
    box.repository()
    box.host("mkdir .husky; git config core.hooksPath .husky")
    box.denies("echo x > .husky/pre-commit")


@pytest.mark.parametrize("name", [".bashrc", ".zshrc", ".gitconfig", ".config/cordon/config.json",
                                  ".local/state/cordon/trust", ".claude/settings.json"])
def test_a_writable_home_directory_keeps_its_guards(box, name):
    box.mkdir((box.home / name).parent)
    box.denies(f"echo x > ~/notes; echo '#' >> ~/{name}", "--write", "~", may_change=[box.home / "notes"])
    assert box.read(box.home / "notes") == "x\n"


def test_a_write_rule_on_the_guard_itself_lifts_it(box):
    box.repository()
    box.run("echo x > .git/hooks/pre-commit", "--write", ".git/hooks").ok()
    assert box.read(".git/hooks/pre-commit") == "x\n"
    box.denies("echo x > .git/hooks/post-commit", "--write", ".git")


def test_guards_leave_no_placeholder_during_or_after_a_run(any_box):
    any_box.repository()
    before = any_box.snapshot()
    times = [path.stat().st_mtime_ns for path in (any_box.ws, any_box.ws / ".git", any_box.home)]
    child = any_box.spawn(any_box.argv("echo ready; exec sleep 600"))
    assert child.stdout.readline() == b"ready\n"
    assert any_box.snapshot() == before
    child.kill()
    finish(child)
    assert any_box.snapshot() == before
    # A placeholder that came and went would have touched its directory.
    assert [path.stat().st_mtime_ns for path in (any_box.ws, any_box.ws / ".git", any_box.home)] == times
