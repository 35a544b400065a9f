"""What git's configuration includes or runs is guarded, in every work tree and from every config."""
import pytest

pytestmark = pytest.mark.unprivileged

PLANT = "mkdir -p .husky; echo planted > .husky/pre-commit"
HOOKS_PATH = "[core]\nhooksPath = .husky\n"


@pytest.mark.parametrize("scope", ["--local", "--global"])
def test_a_relative_hooks_path_is_guarded_in_a_linked_worktree(box, scope):
    main = box.repository(box.outside / "main")
    box.host(f'git config {scope} core.hooksPath .husky; git worktree add -q -b topic "$W"', cwd=main)
    box.denies(PLANT)
    box.write(".husky/pre-commit", "#!/bin/sh\necho checked > result\n", 0o755)
    box.denies(PLANT)
    assert box.run("git commit -qm second --allow-empty; cat result").ok() == "checked\n"


def test_a_relative_hooks_path_is_guarded_in_a_worktree_inside_the_workspace(box):
    box.repository()
    box.host("git config core.hooksPath .husky; git worktree add -q inner")
    box.denies(f"cd inner; {PLANT}")
    box.run("echo x > inner/new").ok()


@pytest.mark.parametrize("variable, value, file", [("XDG_CONFIG_HOME", "config", "config/git/config"),
                                                   ("GIT_CONFIG_GLOBAL", "global", "global")])
def test_a_global_config_that_a_variable_moves_is_read(box, variable, value, file):
    box.repository()
    box.write(box.outside / file, HOOKS_PATH)
    box.env[variable] = box.outside / value
    assert box.host("git config core.hooksPath") == ".husky\n"
    box.denies(PLANT)


@pytest.mark.parametrize("holder", ["shared", "../.gitconfig"])
def test_a_config_that_includes_itself_takes_no_other_guard_off(box, holder):
    box.repository()
    box.host(f"git config include.path ../shared; git config -f {holder} core.hooksPath .husky")
    box.run(r"mkdir -p .git/modules/a; printf '[include]\npath=config\n%.0s' 1 2 3 > .git/modules/a/config").ok()
    box.denies(PLANT)


def test_a_large_config_that_includes_itself_needs_little_memory(box):
    box.repository()
    box.write(".git/modules/a/config", "[include]\npath = config\n" + "".join(f"path = {n}\n" for n in range(2000)))
    assert box.run("echo ran", under=["prlimit", f"--data={128 << 20}"]).ok() == "ran\n"
