"""Everyday git works with hooks and config guarded; where it meets a guard, the summary says how to lift it."""
import pytest

from .common import advised_options, denied_paths

HISTORY = """
echo a > a; git add -A; git commit -qm a
git switch -qc topic; echo b > src/b; git add -A; git commit -qm b; git commit -q --amend -m amended
git switch -q main; git mv a c; git commit -qm c
echo dirty >> README; git stash -q; git switch -q topic; git rebase -q main; git stash pop -q; git commit -qam stashed
git switch -q main; git merge -q topic; git branch -qd topic; git tag -a -m v1 v1
git gc -q --prune=now; git fsck --no-dangling
"""


def works(box, script, *options, **keywords):
    result = box.run(script, *options, **keywords)
    assert (result.code, result.denials, result.all("warning")) == (0, [], []), str(result)
    return result.out


@pytest.mark.stages("namespaces", "namespaces-abi0", "landlock", "landlock-abi2", "landlock-docker")
def test_commit_branch_stash_rebase_and_gc_work(staged):
    staged.repository()
    staged.run(HISTORY).ok()
    assert staged.host("git log --format=%s v1; git status -s").split() == ["stashed", "amended", "c", "a", "first"]
    assert list(staged.ws.glob(".git/config*")) == [staged.ws / ".git/config"]


def test_ordinary_history_work_meets_no_guard(box):
    box.repository()
    assert works(box, HISTORY) == ""


def test_a_worktree_can_be_added_used_and_removed(box):
    box.repository()
    works(box, "git worktree add -q trees/topic; cd trees/topic; git commit -q --allow-empty -m inside; cd ../..;"
               "git worktree remove trees/topic")
    assert box.host("git log -1 --format=%s topic; git worktree list | wc -l") == "inside\n1\n"


def test_a_linked_worktree_commits_and_sets_harmless_keys(box):
    main = box.repository(box.outside / "main")
    box.host('git worktree add -q "$W"', cwd=main)
    works(box, "git config user.name Linked; echo a > a; git add a; git commit -qm linked")
    assert box.host("git log -1 --format='%an %s' project", cwd=main) == "Linked linked\n"
    box.denies("git config core.fsmonitor program")


def test_a_submodule_commits_and_keeps_its_guards(box):
    box.repository(box.outside / "library")
    box.repository()
    box.host('git -c protocol.file.allow=always submodule -q add "$O/library"; git commit -qm library')
    works(box, "cd library; git config user.name Inner; echo a > a; git add a; git commit -qm inner; cd ..;"
               "git commit -qam outer")
    assert box.host("git -C library log -1 --format=%an; git status --short") == "Inner\n"
    box.denies("git -C library config core.fsmonitor program")


def test_a_submodule_can_be_added_and_initialised(box):
    box.repository(box.outside / "library")
    box.repository()
    git = "git -c protocol.file.allow=always"
    works(box, f'{git} submodule -q add "file://$O/library"; git commit -qm library')
    box.host("git submodule -q deinit library; rm -rf .git/modules")
    works(box, f"{git} submodule -q update --init")
    assert box.read("library/README") == "readme\n"


@pytest.mark.parametrize("directory", ["new", "src/new"])
@pytest.mark.parametrize("start", ["git init -q", 'git clone -q --no-hardlinks "$O/origin"'], ids=["init", "clone"])
def test_a_repository_can_be_made_in_a_subdirectory(box, start, directory):
    box.repository(box.outside / "origin")
    box.repository()
    works(box, f"{start} {directory}; cd {directory}; git config a.b c; git commit -q --allow-empty -m nested")
    assert box.host("git log -1 --format=%s; git config a.b", cwd=directory) == "nested\nc\n"


def test_a_local_clone_works_and_shares_no_file_with_its_origin(box):
    box.repository(box.outside / "origin")
    box.run('git clone -q "$O/origin" copy').ok()
    objects = list(box.ws.glob("copy/.git/objects/??/*"))
    assert objects and all(path.stat().st_nlink == 1 for path in objects)


def test_git_init_works_in_an_empty_workspace(box):
    works(box, "git init -q; echo a > a; git add a; git commit -qm first")
    assert box.host("git log --format=%s") == "first\n"


def test_push_sets_the_upstream_and_leaves_the_config_unlocked(box):
    box.repository()
    remote = box.in_tmp() / "remote.git"
    box.host(f"git init -q --bare {remote}; git remote add origin {remote}")
    works(box, "git switch -qc b; git push -qu origin b")
    assert box.host("git rev-parse --abbrev-ref b@{upstream}; git config a.b c") == "origin/b\n"


def test_a_switch_that_changes_editor_settings_is_clean(box):
    box.write(".vscode/settings.json", "main\n")
    box.repository()
    box.host("git switch -qc other; echo other > .vscode/settings.json; git commit -qam other; git switch -q main")
    assert works(box, "git switch -q other; git status --short; cat .vscode/settings.json") == "other\n"


def test_a_switch_that_changes_a_tracked_guard_names_it_and_the_option(box):
    box.write(".claude/settings.json", "main\n")
    box.repository()
    box.host("git switch -qc other; echo other > .claude/settings.json; git commit -qam other; git switch -q main")
    script = "git switch -q --discard-changes other; git diff --quiet HEAD"
    result = box.denies(script, quiet=False, may_change=[".git"])
    assert f"denied write {box.ws}/.claude/settings.json" in result.err and "guard" in result.err
    assert advised_options(result) == ["--write", f"{box.ws}/.claude"]
    box.host("git switch -qf main")
    works(box, script, *advised_options(result))
    assert box.read(".claude/settings.json") == "other\n"


@pytest.mark.parametrize("installer, guard", [
    ("install -m 755 /dev/null .git/hooks/pre-commit", ".git/hooks"),
    ("git config core.hooksPath .husky", ".git/config"),
], ids=["hook-file", "hooks-path"])
def test_a_hook_installer_is_told_the_guard_and_the_option(box, installer, guard):
    box.repository()
    result = box.denies(installer, quiet=False)
    assert "guard" in result.err and advised_options(result) == ["--write", f"{box.ws}/{guard}"]
    assert box.run(installer, *advised_options(result)).code == 0


def test_a_bare_repository_cannot_be_planted_in_the_work_trees_root(box):
    box.repository()
    script = """
    cp -r .git/objects .git/refs .
    printf '[core]\\nrepositoryformatversion = 0\\nbare = false\\nworktree = .\\nfsmonitor = "touch $O/ran"\\n' > config
    echo broken > .git/HEAD
    echo 'ref: refs/heads/main' > HEAD
    """
    result = box.denies(script, may_change=["."])
    assert denied_paths(result) == [f"{box.ws}/HEAD"]
    box.call("git status")
    assert not (box.outside / "ran").exists()
    box.host("echo 'ref: refs/heads/main' > HEAD; git status")
    assert (box.outside / "ran").exists()


@pytest.mark.parametrize("script, config", [
    ("git init -q new; git -C new config core.fsmonitor program", "new/.git/config"),
    ("git init -q src/new; printf '[core]\\nfsmonitor = program\\n' >> src/new/.git/config", "src/new/.git/config"),
    ("git init -q a; git -C a config core.fsmonitor program; mv a src/b", "src/b/.git/config"),
    ("git init -q --separate-git-dir=store new; git -C new config core.fsmonitor program", "store/config"),
], ids=["git-config", "appended", "moved", "separate-git-dir"])
def test_a_nested_config_that_names_a_program_is_a_warning(box, script, config):
    box.repository()
    result = box.run(script, quiet=False)
    warning = result.one("warning")
    assert (result.code, warning["path"], warning["key"]) == (0, f"{box.ws}/{config}", "core.fsmonitor")
    assert f"warning: {box.ws}/{config} sets core.fsmonitor" in result.err


def test_a_nested_config_that_has_gone_by_the_end_is_no_warning(box):
    box.repository()
    assert works(box, "git init -q new; git -C new config core.fsmonitor program; rm -rf new") == ""
