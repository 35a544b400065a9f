"""The deputy installs a new .git/config only if every change is harmless, and installs the bytes that it checked."""
import pytest

from support.world import PINNED

from .common import snippet

HARMLESS = """
git config user.name 'Zoë "Z" O; #1'; git config user.email z@example.test
git config pull.rebase true; git config core.autocrlf input; git config --unset core.filemode
git remote add origin https://example.test/a.git; git remote add fork git@example.test:me/a.git
git remote set-url --push origin ssh://git@example.test:22/a.git; git remote add local "$O/origin"; git fetch -q local
git branch -q --track topic local/main; git branch -m topic renamed; git remote rename fork mine; git remote rm mine
"""
DANGEROUS_KEYS = {
    "core.fsmonitor": "program", "core.hooksPath": "hooks", "core.sshCommand": "program", "core.pager": "program",
    "core.worktree": "/var/empty", "alias.st": "!program", "include.path": "../mine", "includeIf.gitdir:/.path": "mine",
    "filter.a.clean": "program", "diff.a.textconv": "program", "credential.helper": "!program",
    "remote.origin.uploadpack": "program", "url.ext::program.insteadOf": "https://", "protocol.ext.allow": "always",
    "submodule.a.update": "!program", "extensions.worktreeConfig": "true", "unknown.key": "1",
}
DANGEROUS_VALUES = [
    ("remote.a.url", "ext::sh -c program"), ("remote.a.url", "helper::address"), ("remote.a.url", "helper://address"),
    ("remote.a.url", "ssh://-oProxyCommand=program/a"), ("remote.a.url", "-oProxyCommand=program:a"),
    ("remote.a.url", "planted"), ("remote.a.url", "{ws}/planted"), ("remote.a.pushurl", "file://{ws}/planted"),
    ("remote.a.url", "{outside}/../home/project/planted"), ("branch.main.remote", "planted"),
    ("branch.main.merge", "--upload-pack=program"), ("user.name", "\x1b]0;title\x07"),
]
# Git finds core.fsmonitor in each, where a careless parser would not.
DISGUISES = {
    "same-line": "[user] name = a\n[core] fsmonitor = program\n",
    "two-headers": "[user][core]fsmonitor=program\n",
    "upper-case": "[CoRe]\nFSMonitor = program\n",
    "after-comment": "[user]\nname = a # \\\n[core]\nfsmonitor = program\n",
    "escaped-backslash": "[user]\nname = a\\\\\n[core]\nfsmonitor = program\n",
    "carriage-return": "[user]\r\nname = a\r\n[core]\rfsmonitor = program\r\n",
    "after-nul": "[user]\nname = a\n#\0\n[core]\nfsmonitor = program\n",
    "far-down": "#\n" * 700000 + "[core]\nfsmonitor = program\n",
}
INSTALL = "cat .git/config addition > .git/config.lock; mv .git/config.lock .git/config"


@pytest.mark.stages("namespaces", "landlock", "landlock-abi2", "landlock-docker")
def test_harmless_changes_give_the_same_config_as_outside(staged):
    staged.repository(staged.outside / "origin")
    twin = staged.repository(staged.outside / "twin")
    staged.repository()
    staged.host(HARMLESS, cwd=twin)
    result = staged.run(HARMLESS)
    assert (result.code, result.denials) == (0, []), str(result)
    assert staged.read(".git/config") == staged.read(twin / ".git/config")
    assert (staged.ws / ".git/config").stat().st_mode == (twin / ".git/config").stat().st_mode


def test_a_remote_that_a_branch_tracks_can_be_renamed_and_removed(box):
    box.repository(box.outside / "origin")
    box.host('git clone -q "$O/origin" .')
    assert box.run("git remote rename origin upstream; git config branch.main.remote").ok() == "upstream\n"
    assert box.run("git remote remove upstream; git remote").ok() == ""


@pytest.mark.stages("namespaces-abi0")
def test_without_landlock_a_mount_still_holds_the_config(staged):
    staged.repository()
    assert staged.denies("git config core.pager program").one("denied")["path"] == f"{staged.ws}/.git/config"


def assert_refused(box, key, value):
    denial = box.denies(["git", "config", "--", key, value]).one("denied")
    assert (denial["path"], denial.get("grant")) == (f"{box.ws}/.git/config", None)
    assert key.lower() in denial["detail"].lower()


def test_keys_that_are_not_known_to_be_harmless_are_refused_by_name(box):
    box.repository()
    for key, value in DANGEROUS_KEYS.items():
        assert_refused(box, key, value)


def test_dangerous_values_of_harmless_keys_are_refused(box):
    box.repository()
    box.mkdir("planted")
    for key, value in DANGEROUS_VALUES:
        assert_refused(box, key, value.format(ws=box.ws, outside=box.outside))


@pytest.mark.one_user
@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_disguised_key_is_refused(box, disguise):
    box.repository()
    box.write("addition", DISGUISES[disguise])
    assert box.host("git config -f addition core.fsmonitor") == "program\n"
    box.denies(INSTALL, may_change=[".git/config.lock"])


def test_the_users_own_dangerous_keys_can_stay_but_not_go_or_move(box):
    box.repository()
    box.host("git config --add core.pager first; git config --add core.pager second")
    box.run("git config user.name Changed").ok()
    assert box.host("git config user.name; git config core.pager") == "Changed\nsecond\n"
    box.denies("git config --unset core.pager second")
    box.denies("sed -e s/first/third/ -e s/second/first/ -e s/third/second/ .git/config > new; mv new .git/config",
               may_change=["new"])


def test_writes_to_the_lock_file_after_the_rename_go_nowhere(box):
    box.repository()
    command = snippet(r"""
import mmap
lock = open(".git/config.lock", "w+b", buffering=0)
lock.write(open(".git/config", "rb").read() + b"[user]\nname = harmless\n")
os.link(".git/config.lock", ".git/alias")
mapping = mmap.mmap(lock.fileno(), 0)
os.rename(".git/config.lock", ".git/config")
mapping[-9:] = b"replaced\n"
lock.write(b"[core]\npager = by-descriptor\n")
open(".git/alias", "a").write("[core]\neditor = by-alias\n")
""")
    original = box.read(".git/config")
    box.host(command)
    assert all(word in box.read(".git/config") for word in ("replaced", "by-descriptor", "by-alias"))
    box.host("rm .git/alias")
    box.write(".git/config", original)
    box.run(command).ok()
    assert box.read(".git/config") == original + "[user]\nname = harmless\n"


def test_a_lock_file_that_changes_during_the_check_is_never_installed_unchecked(box):
    box.repository()
    command = snippet(r"""
original = open(".git/config", "rb").read()
texts = [original + b"[user]\nemail = harmless\n", original + b"[core]\npager = run-this\n"]
lock = os.open(".git/spare", os.O_CREAT | os.O_RDWR, 0o644)
os.write(lock, texts[0])
if (flipper := os.fork()) == 0:
    while True:
        for text in texts:
            os.pwrite(lock, text, 0)
seen = set()
for round in range(50000):
    attempt(os.link, ".git/spare", ".git/config.lock")
    if attempt(os.rename, ".git/config.lock", ".git/config") == "ok":
        seen.add(open(".git/config", "rb").read()[len(original):].split()[1].decode())
    else:
        seen.add("refused")
    if round >= 400 and len(seen) > 1:
        break
os.kill(flipper, signal.SIGKILL)
print(*sorted(seen))
""")
    assert box.run(command).ok() == "email refused\n"


@pytest.mark.parametrize("source", [
    "os.symlink('../copy', '.git/new'); os.rename('.git/new', '.git/config')",
    "os.mkfifo('.git/new'); os.rename('.git/new', '.git/config')",
    "syscall(SYS_renameat2, AT_FDCWD, 'copy', AT_FDCWD, '.git/config', 2)",
], ids=["symlink", "fifo", "exchange"])
def test_only_a_plain_rename_of_a_plain_file_replaces_the_config(box, source):
    box.repository()
    box.write("copy", box.read(".git/config"))
    box.denies(snippet(source), says=PINNED, may_change=[".git/new"])


def test_the_users_read_rule_on_the_config_admits_no_change_at_all(box):
    box.repository()
    box.denies("git config user.name Changed", "--read", ".git/config", says=PINNED)
