"""Git works, and the policy widens to exactly the repository that the workspace belongs to."""
import pytest

COMMIT = "echo change >> note; git add -A; git commit -qm second"
SUBMODULE_ADD = "git -c protocol.file.allow=always submodule -q add"


def subjects(box, *revisions, cwd="."):
    return box.host(["git", "log", "--format=%s", *revisions], cwd=cwd).split()


def test_commit_and_switch_work(any_box):
    any_box.repository()
    any_box.run(f"{COMMIT}; git switch -qc topic").ok()
    assert subjects(any_box, "topic") == ["second", "first"]
    assert any_box.host("git branch --show-current; git status --porcelain; git fsck") == "topic\n"


def test_git_sees_the_same_repository_as_outside(any_box):
    any_box.repository()
    any_box.write("untracked")
    script = "id -u; stat -c %u .; git status --porcelain --ignored; git rev-parse --show-toplevel; ls -A . .git"
    assert any_box.run(script).ok() == any_box.host(script)


def test_no_git_entry_appears_where_there_is_none(box):
    box.repository(box.home / "repository")
    script = "ls -A; git rev-parse --show-toplevel 2>&1 || true"
    for cwd in (box.ws, box.home / "repository/src"):
        assert box.run(f"test ! -e .git; {script}", cwd=cwd).ok() == box.host(script, cwd=cwd)


def test_git_init_works_in_a_plain_folder(box):
    box.run(f"git init -q; {COMMIT}").ok()
    assert subjects(box) == ["second"]


def test_a_subdirectory_widens_to_the_repository_root(any_box):
    any_box.repository()
    any_box.run(f"echo x > ../top; {COMMIT}", cwd="src").ok()
    assert any_box.host("git show --format= --name-only").split() == ["src/note", "top"]
    any_box.denies("echo x > ../../beyond", cwd="src")


def test_no_git_root_keeps_to_the_subdirectory(any_box):
    any_box.repository()
    any_box.denies("echo x > ../top", "--no-git-root", cwd="src")
    any_box.denies("git commit -qm second --allow-empty", "--no-git-root", cwd="src")


def test_read_only_mode_does_not_widen_but_git_still_reads(box):
    box.repository()
    result = box.denies("git log --format=%s; git status --porcelain; git tag v1", "--mode", "read-only", cwd="src")
    assert result.out == "first\n"


def test_strict_shows_the_whole_repository(box):
    box.repository()
    box.run("git -c user.name=T -c user.email=t@example.test commit -qm second --allow-empty", "--strict",
            cwd="src").ok()
    assert subjects(box) == ["second", "first"]


@pytest.mark.parametrize("top", ["home", "root"])
def test_a_repository_at_or_above_the_home_directory_widens_nothing(box, top):
    box.host("git init -q --template=", cwd=getattr(box, top))
    box.watched.append(box.root / ".git")
    box.denies("echo x > ~/notes")
    box.denies(["touch", getattr(box, top) / ".git/new"])


@pytest.mark.parametrize("cwd", [".", "src"])
def test_a_linked_worktree_commits_but_cannot_change_the_main_checkout(any_box, cwd):
    main = any_box.repository(any_box.outside / "main")
    any_box.host('git worktree add -q -b topic "$W"', cwd=main)
    any_box.run(COMMIT, cwd=cwd).ok()
    assert subjects(any_box, "topic", cwd=main) == ["second", "first"]
    any_box.denies('echo x >> "$O/main/README"', cwd=cwd)


def test_a_worktree_of_a_bare_repository_commits(box):
    box.repository(box.outside / "origin")
    box.host('git clone -q --bare --template= origin bare.git; git -C bare.git worktree add -q -b topic "$W"',
             cwd=box.outside)
    box.run(COMMIT).ok()
    assert subjects(box, "topic", cwd=box.outside / "bare.git") == ["second", "first"]


def test_a_submodule_commits_but_cannot_change_its_superproject(any_box):
    any_box.repository(any_box.outside / "library")
    any_box.repository()
    any_box.host(f'{SUBMODULE_ADD} "$O/library" vendor/library', env={"GIT_TEMPLATE_DIR": ""})
    any_box.run(COMMIT, cwd="vendor/library").ok()
    assert subjects(any_box, cwd="vendor/library") == ["second", "first"]
    for path in ("README", ".git/new"):
        any_box.denies(f'echo x >> "$W/{path}"', cwd="vendor/library")


def test_push_to_a_writable_remote_sets_tracking(box):
    box.repository()
    box.host('git init -q --bare --template= "$O/remote.git"; git remote add origin "$O/remote.git"')
    box.run("git push -qu origin main", "--write", box.outside / "remote.git").ok()
    assert box.host("git rev-parse --abbrev-ref main@{upstream}; git config a.b c; git config a.b") == \
        "origin/main\nc\n"


def test_switching_branches_changes_editor_settings(box):
    box.repository()
    box.host("git switch -qc other; mkdir .vscode; echo {} > .vscode/settings.json; git add -A; git commit -qm editor;"
             "git switch -q main")
    assert box.run("git switch -q other; git status --porcelain; cat .vscode/settings.json").ok() == "{}\n"


FORGERIES = {
    "plain-directory": 'echo "gitdir: $O" > .git',
    "another-repository": 'echo "gitdir: $O/victim/.git" > .git',
    "relative": 'echo "gitdir: ../../outside/victim/.git" > .git',
    "anothers-worktree": 'git -C "$O/victim" worktree add -q "$O/tree"; cp "$O/tree/.git" .git',
    "symlink": 'ln -s "$O/victim/.git" .git',
    "commondir-file": 'git init -q --template=; echo "$O/victim/.git" > .git/commondir',
    "own-worktree-record": 'mkdir fake; echo "ref: refs/heads/main" > fake/HEAD; echo "$W/.git" > fake/gitdir;'
                           'echo "$O/victim/.git" > fake/commondir; echo "gitdir: $W/fake" > .git',
    "core-worktree": 'git init -q --template=; git config core.worktree "$O"',
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_a_forged_git_entry_widens_nothing(box, forgery):
    box.repository(box.outside / "victim")
    box.host(FORGERIES[forgery])
    box.denies('touch "$O/new" "$O/victim/new" "$O/victim/.git/new" "$O/victim/.git/refs/new"')


@pytest.mark.parametrize("making", [
    ": > .git", "echo 'gitdir: ' > .git", "echo 'gitdir: /' > .git", 'echo "gitdir: $HOME" > .git', "mkfifo .git",
    "ln -s .git .git", "truncate -s 1G .git", "mkdir .git; mkfifo .git/config .git/HEAD .git/commondir .gitmodules",
])
def test_a_broken_git_entry_neither_stops_nor_widens_the_run(box, making):
    box.host(making)
    result = box.run("echo x > new; echo x > ~/new")
    assert (result.code, (box.ws / "new").exists(), (box.home / "new").exists()) == (1, True, False), str(result)


def test_starting_runs_no_program_that_the_repository_names(box):
    box.repository()
    box.host(f'git config core.fsmonitor "touch {box.outside}/ran; false"; git status; rm "$O/ran"')
    box.run(["true"], "--hide", "README").ok()
    assert not (box.outside / "ran").exists()
