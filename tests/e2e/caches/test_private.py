"""Whose caches a command gets, and what it cannot do with them."""
import base64
import json
import os

import pytest

from support.world import HIDDEN, finish

CACHE = '"${XDG_CACHE_HOME:-$HOME/.cache}"'
WRITE = f"mkdir -p {CACHE}/t; echo kept > {CACHE}/t/x"
READ = f"cat {CACHE}/t/x"


def store(world):
    return world.env["XDG_STATE_HOME"] / "cordon/caches-1"


def own_directory(world, *options, **keywords):
    return os.path.dirname(world.run('echo "$XDG_CACHE_HOME"', *options, **keywords).ok())


def listed(world, *arguments, **keywords):
    entries = world.cordon("caches", *arguments, "--json", **keywords).json()
    return {entry["workspace"]: entry["bytes"] for entry in entries}


def test_a_cache_lasts_and_the_home_directory_stays_as_it_was(any_box):
    any_box.write(any_box.home / ".cache/t/x", "the host's\n")
    before = any_box.snapshot()
    assert any_box.run(WRITE).denials == []
    assert any_box.run(READ).ok() == "kept\n" and any_box.snapshot() == before
    any_box.denies("echo poison > ~/.cache/t/x")


def test_another_workspace_can_neither_read_nor_change_it(any_box):
    other = any_box.mkdir(any_box.home / "other")
    any_box.run(WRITE).ok()
    file = f"{own_directory(any_box)}/xdg/t/x"
    any_box.run(f"test ! -e {CACHE}/t", cwd=other).ok()
    for options in ([], ["--caches", "off"], ["--mode", "read-only"]):
        any_box.denies(f"cat {file}", *options, cwd=other, says=HIDDEN)
    any_box.denies(f"echo kept >> {file}", cwd=other, says=HIDDEN)
    assert any_box.read(file) == "kept\nkept\n"


@pytest.mark.one_user
class TestAsOneUser:
    def test_commands_that_run_at_once_agree(self, box):
        first = box.spawn(box.argv(f"test ! -e {CACHE}/t/x; echo ready; read -r; {READ}", "--quiet"), stdin=-1)
        assert first.stdout.readline() == b"ready\n"
        box.run(WRITE).ok()
        assert finish(first, b"\n").ok() == "kept\n"

    def test_all_of_a_repository_has_one(self, world):
        world.repository()
        world.run(WRITE, cwd="src").ok()
        assert world.run(READ).ok() == "kept\n" and list(listed(world, cwd="src")) == [str(world.ws)]

    @pytest.mark.parametrize("options", [["--caches", "off"], ["--mode", "read-only", "--caches", "private"],
                                         ["--mode", "read-only", "--caches", "shared"], ["--clear-env"],
                                         ["--read", "STATE"], ["--hide", "STATE"]])
    def test_these_give_none(self, world, options):
        options = [world.env["XDG_STATE_HOME"] if word == "STATE" else word for word in options]
        world.denies(f"HOME={world.home}; {WRITE}", *options)
        assert not store(world).exists()

    def test_strict_has_them_only_on_request(self, box):
        box.run(WRITE, "--strict").ok()
        assert not store(box).exists()
        box.run(WRITE, "--strict", "--caches", "private").ok()
        assert box.run(READ, "--strict", "--caches", "private").ok() == "kept\n"

    def test_a_place_that_is_writable_or_was_named_stays(self, world):
        show = 'echo "${npm_config_cache-unset} ${XDG_CACHE_HOME-unset} ${CARGO_HOME-unset} ${GOPATH-unset}"'
        options = ["--write", world.mkdir(world.home / ".cache/pip"), "--env", "CARGO_HOME=/c", "--unset-env", "GO*"]
        assert world.run(show, *options, env={"npm_config_cache": world.ws}).ok() == f"{world.ws} unset /c unset\n"

    def test_a_removed_variable_does_not_come_back_in_another(self, world):
        env = {"MAVEN_OPTS": "-Dtoken=secret"}
        assert "secret -Dmaven.repo.local=" in world.run("env", env=env).ok()
        assert "secret" not in world.run("env", "--unset-env", "MAVEN_*", env=env).ok()

    def test_installed_programs_stay_in_sight_unless_hidden(self, box):
        box.write(box.home / ".cache/ms-playwright/browser", "program\n")
        script = f"cat {CACHE}/ms-playwright/browser"
        assert box.run(script).ok() == "program\n"
        box.denies(script, "--hide", "~/.cache", says=HIDDEN)
        box.denies(f"echo poison > {CACHE}/ms-playwright/browser")

    def test_the_hooks_that_pre_commit_has_installed_stay_in_sight(self, world):
        world.write(world.home / ".cache/pre-commit/db.db", "hooks\n")
        assert world.run(f"cat {CACHE}/pre-commit/db.db").ok() == "hooks\n"

    def test_cordon_follows_no_link_that_a_command_left_there(self, world):
        digest = bytes(range(64))
        name = f"_cacache/content-v2/sha512/00/01/{digest[2:].hex()}"
        world.write(world.home / ".npm" / name, "package")
        world.write(world.home / ".cache/node/corepack/yarn")
        lockfile = json.dumps({"integrity": "sha512-" + base64.b64encode(digest).decode()})
        world.write("package-lock.json", lockfile)
        assert world.run(f"cat $npm_config_cache/{name}").ok() == "package"

        world.run('cd $XDG_CACHE_HOME/..; rm -r npm xdg/node; ln -s "$O" npm; ln -s "$O" xdg/node').ok()
        world.write("package-lock.json", lockfile)
        world.run("rm package-lock.json; mkfifo package-lock.json").ok()
        world.run("true").ok()
        assert os.listdir(world.outside) == ["file"]

    @pytest.mark.parametrize("kind", ["auto", "copy", "worktree"])
    def test_a_checkout_has_its_own_and_reads_the_workspaces(self, box, kind):
        box.repository()
        box.run(f"{WRITE}; mkdir {CACHE}/puppeteer; echo program > {CACHE}/puppeteer/browser").ok()
        box.cordon("checkout", "new", "a", "--kind", kind).ok()
        inside = ["--checkout", "a"]
        assert box.run(f"cat {CACHE}/puppeteer/browser; {WRITE.replace('kept', 'other')}", *inside).ok() == "program\n"
        assert box.run(f"{READ}; ! echo poison > {CACHE}/puppeteer/browser", *inside).ok() == "other\n"
        assert box.run(f"{READ}; cat {CACHE}/puppeteer/browser").ok() == "kept\nprogram\n"
        directory = own_directory(box, *inside)
        box.cordon("checkout", "discard", "a").ok()
        assert not os.path.exists(directory)

    def test_a_nested_cordon_asks_for_nothing_more(self, box):
        box.run(f"mkdir sub; {WRITE}").ok()
        result = box.run(f"$CORDON run --quiet -c '{READ}'; cd sub; $CORDON run --quiet -- true")
        assert (result.ok(), [denial for denial in result.denials if "caches" in denial["path"]]) == ("kept\n", [])

    def test_shared_opens_the_hosts_caches_and_not_what_lies_beside_them(self, box):
        box.write(box.home / ".cargo/config.toml")
        box.write(box.home / ".cargo/credentials.toml", "secret")
        box.mkdir(box.home / ".npm")
        box.run(f"{WRITE}; mkdir -p ~/.cargo/registry/a ~/.m2/repository/a", "--caches", "shared").ok()
        assert box.read(box.home / ".cache/t/x") == "kept\n" and not store(box).exists()
        for script in ("echo x >> ~/.cargo/config.toml", "cat ~/.cargo/credentials.toml", "touch ~/.m2/settings.xml"):
            box.denies(script, "--caches", "shared")
        box.denies("touch ~/.npm/a", "--caches", "shared", "--read", "~")

    def test_a_link_in_a_shared_cache_widens_no_rule(self, world):
        world.run('mkdir ~/.cache; ln -s "$O" ~/.cache/tool', "--caches", "shared").ok()
        world.refuses_to_start("untrusted-symlink", "--caches", "shared", "--write", "~/.cache/tool")

    def test_a_project_can_narrow_the_setting_but_not_widen_it(self, world):
        world.write(".cordon.json", '{"caches": "shared"}')
        assert "caches" in world.denies("mkdir ~/.cache", quiet=False).one("warning")["message"]
        world.cordon("trust").ok()
        world.run("mkdir ~/.cache").ok()
        world.write(".cordon.json", '{"caches": "off"}')
        world.denies(WRITE)

    def test_list_and_clean(self, world):
        other = world.mkdir(world.home / "other\x1b")
        assert world.cordon("caches").ok() == "no caches\n"
        assert world.cordon("check", "write", "a").ok() and not store(world).exists()
        world.run(f'{WRITE}; cd {CACHE}; head -c 2000000 /dev/urandom > t/big; ln -s "$O" link; chmod 555 t').ok()
        world.run(WRITE, cwd=other).ok()
        sizes = listed(world, "list", "--global")
        assert sizes[str(world.ws)] > 2_000_000 > sizes[str(other)]
        assert "other\\x1b\n" in world.cordon("caches", "--global").ok()

        assert world.cordon("caches", "clean").ok().endswith(f"M  {world.ws} (removed)\n")
        assert list(listed(world, "--global")) == [str(other)] and os.listdir(world.outside) == ["file"]
        world.run(f"test ! -e {CACHE}/t; {WRITE}").ok()
        world.cordon("caches", "clean", "--global", cwd=world.home).ok()
        assert os.listdir(store(world)) == []
        world.cordon("caches", "purge").failed_with("usage")


@pytest.mark.unprivileged
@pytest.mark.parametrize("home", ["read-only", "absent"])
def test_a_home_that_cannot_hold_caches_stops_only_who_asked_for_them(world, home):
    world.mkdir(world.root / "read-only").chmod(0o555)
    env = {"HOME": world.root / home, "XDG_STATE_HOME": None}
    assert world.run('echo "${XDG_CACHE_HOME-none}"', env=env).ok() == "none\n"
    world.refuses_to_start("caches-failed", "--caches", "private", env=env)
    assert not (world.root / "absent").exists()


@pytest.mark.unprivileged
@pytest.mark.parametrize("lock", ["chmod 0 ..", "chmod 0 .", "chmod 0 t . ; chmod 0 ${PWD%/*}", "chmod a-w t . .."])
def test_the_next_run_unlocks_a_cache_that_a_command_has_locked(box, lock):
    change = f"touch {CACHE}/t/new {CACHE}/../new"
    box.outside.chmod(0o500)
    box.run(f'{WRITE}; cd {CACHE}; ln -s "$O" link; ln -s "$O" ../link; {lock}; ! {change}').ok()
    assert box.run(f"{change}; {READ}").ok() == "kept\n"
    assert box.outside.stat().st_mode & 0o777 == 0o500


@pytest.mark.unprivileged
def test_a_locked_cache_is_measured_read_by_a_checkout_and_cleaned(world):
    lock = f"cd {CACHE}; chmod 0 puppeteer $PWD ${{PWD%/*}}"
    world.run(f"mkdir -p {CACHE}/puppeteer; head -c 2000000 /dev/urandom > {CACHE}/puppeteer/big; {lock}").ok()
    assert listed(world)[str(world.ws)] > 2_000_000
    world.run(lock).ok()
    world.cordon("checkout", "new", "a", "--kind", "copy").ok()
    world.run(f"test -s {CACHE}/puppeteer/big", "--checkout", "a").ok()
    world.run(f"mkdir -p -m 0 {CACHE}/puppeteer/deep; {lock}").ok()
    world.cordon("caches", "clean").ok()
    assert os.listdir(store(world)) == []
