"""What a command may not see or change in the workspace, it may not by way of a checkout."""
import pytest

from support import hosts
from support.world import python

from .checkouts import Checkout, git_state, kinds, need_kind, project

FORGED = "$(git commit-tree -m forged -p HEAD 'HEAD^{tree}')"
COMMON = "$(git rev-parse --git-common-dir)"


@pytest.fixture(params=["mounted", "at its own path"])
def under(request, world):
    hosts.need_backend(world, "namespaces")
    return hosts.without_user_namespaces(world) if request.param != "mounted" else []


@kinds("copy", "worktree")
@pytest.mark.parametrize("rule", [None, "{above}/*/keys", "{above}/**/k?ys", "{above}/**/{name}/keys/id"])
def test_what_is_hidden_in_the_workspace_is_hidden_in_the_checkout(world, kind, under, rule):
    world.write("keys/id", "secret")
    project(world)
    checkout = Checkout.new(world, kind, under=under)
    assert checkout.do("cat keys/id") == "secret"
    options = ["--hide", rule.format(above=world.ws.parent, name=world.ws.name)] if rule else []
    if rule:
        world.host("rm -r keys")
    else:
        world.symlink(world.home / ".ssh", world.ws / "keys")
    result = checkout.run("cat old keys/id", *options)
    assert (result.code, result.out) == (1, "old\n"), str(result)


@kinds("fuse")
def test_forged_whiteouts_delete_and_show_nothing_protected(checkout, world):
    checkout.do("mkdir .wh.old; touch d/q; mv d/q d/.wh..wh..opq", "--hide", "old", "--read", "d/sub")
    checkout.do("true")
    assert checkout.changes() == ["D d/f"]
    assert "old" not in checkout.call("diff").ok()
    checkout.call("apply")
    assert (world.read("old"), world.read("d/sub/g")) == ("old\n", "g\n")


def test_a_rule_about_the_repository_holds_where_a_worktree_shows_it(world, under):
    project(world)
    world.write(".git/token", "secret")
    checkout = Checkout.new(world, "worktree", under=under)
    assert checkout.do(f"cat {COMMON}/token") == "secret"
    result = checkout.run(f"git log --format=%s; cat {COMMON}/token", "--hide", ".git/token")
    assert (result.code, result.out) == (1, "first\n")


@pytest.mark.parametrize("setting, command", [
    ("true", f"git update-ref refs/heads/main {FORGED}"),
    ("git pack-refs --all", f"git update-ref refs/heads/main {FORGED}"),
    ("git pack-refs --all", f"echo {FORGED} refs/heads/main >{COMMON}/packed-refs"),
    ("true", f"git replace HEAD {FORGED}"),
    ("true", f"echo {FORGED} >{COMMON}/MERGE_HEAD"),
    ("true", f"rm {COMMON}/index"),
    ("true", f"rm {COMMON}/worktrees/linked/index"),
    ("true", f"git update-ref refs/heads/linked {FORGED}"),
], ids=["branch", "packed branch", "packed-refs", "replace", "merge", "index", "linked index", "linked branch"])
@pytest.mark.one_user
def test_a_worktree_cannot_change_what_is_checked_out_elsewhere(world, under, setting, command):
    project(world)
    world.host(f"git worktree add -q ../linked; {setting}")
    look = "git log --all --format='%s %D'; git status; cd ../linked; git status"
    for cwd in (".", "../linked"):
        checkout = Checkout.new(world, "worktree", under=under, cwd=cwd)
        before = git_state(world), world.host(look)
        assert checkout.run(command).code != 0
        assert (git_state(world), world.host(look)) == before
        bare = checkout.path
    world.host(command, cwd=bare)
    assert (git_state(world), world.host(look)) != before


def test_git_works_in_a_worktree(world, under):
    project(world)
    checkout = Checkout.new(world, "worktree", under=under)
    result = checkout.run("""set -e; git checkout -qb topic; echo more >>old; git commit -qam second; git tag v1
        git checkout -q --detach HEAD~; git cherry-pick topic; git rebase -q main
        echo draft >>old; git stash -q; git stash pop -q""")
    assert (result.code, result.err, result.denials) == (0, "", [])
    assert world.host("git log --format=%s topic").split() == ["second", "first"]


def test_a_new_worktree_runs_no_filter_that_only_worktrees_have(world):
    world.write(".gitattributes", "old filter=z\n")
    project(world)
    ran = world.home / "ran"
    world.write(".git/included", f'[filter "z"]\nsmudge = "touch {ran}; cat"\n')
    world.host("git config 'includeIf.gitdir:**/worktrees/**.path' included; git worktree add -q ../plain")
    ran.unlink()
    assert Checkout.new(world, "worktree").do("cat old") == "old\n"
    assert not ran.exists()


@kinds("copy")
def test_an_apply_installs_no_guard_of_the_directory_that_it_is_run_in(checkout, world):
    checkout.do("echo {} >d/.mcp.json; touch d/plain")
    assert checkout.apply(cwd="d")["notes"] == ["d/.mcp.json is not applied: it is guarded"]
    assert world.host("ls -A d").split() == ["f", "plain", "sub"]


@kinds("copy")
def test_diff_names_modes_that_open_a_file_to_others(checkout):
    checkout.do("chmod 777 d; chmod 666 old; chmod 600 text; touch new")
    assert [note.split(",")[0] for note in checkout.json("diff")["notes"]] == ["d gets mode 777", "old gets mode 666"]


@pytest.mark.parametrize("kind", ["overlay", "fuse"])
def test_a_fifo_of_the_users_is_passed_over(world, kind):
    need_kind(world, kind)
    project(world)
    world.host("mkfifo d/pipe")
    checkout = Checkout.new(world, kind)
    checkout.do(python("import os; os.rename('d', 'e')"))
    assert "d/pipe is not applied: it is a socket, a FIFO or a device" in checkout.apply()["notes"]
    assert world.host("ls d; cat e/f e/sub/g").split() == ["pipe", "f", "g"]


@pytest.mark.unprivileged
def test_apply_locks_no_directory_above_a_protection(world):
    world.write(world.home / ".config/cordon/config.json", '{"hide": ["**/.env"]}')
    world.write("app/tracked", "")
    project(world)
    world.write("app/.env", "untracked, so that a worktree lacks it")
    checkout = Checkout.new(world, "worktree")
    checkout.do("chmod 300 app d")
    assert "app is not applied" in checkout.call("apply").err
    assert world.host("stat -c %a app d").split() == ["755", "300"]
