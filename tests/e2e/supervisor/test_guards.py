"""Guards hold by every route, whether the file is there or not, and whatever the host does meanwhile."""
import subprocess

import pytest

from support import hosts
from support.world import PINNED, finish

from .common import denied_paths, next_line, snippet

GUARDS = [".cordon.json", ".pi", ".codex", ".claude", ".mcp.json", "HEAD", ".git/commondir", ".git/config.worktree"]
WAYS_TO_MAKE = {
    "open": "os.close(os.open(name, os.O_CREAT | os.O_RDONLY))",
    "mkdir": "os.mkdir(name + '/')",
    "fifo": "os.mkfifo(name)",
    "socket": "socket.socket(socket.AF_UNIX).bind(name)",
    "symlink": "os.symlink('old/file', name)",
    "link": "os.link('old/file', name)",
    "rename-file": "open('old/new', 'w').close(); os.rename('old/new', name)",
    "rename-directory": "os.makedirs('new', exist_ok=True); os.rename('new', name)",
    "tmpfile": "os.link(f'/proc/self/fd/{os.open(W, os.O_TMPFILE | os.O_RDWR)}', name, src_dir_fd=0)",
    "dangling-symlink": "os.symlink(name, 'way'); attempt(open, 'way', 'w'); os.unlink('way'); os.stat(name)",
    "proc": "open('/proc/self/root' + os.path.abspath(name), 'w').close()",
}
WAYS_TO_CHANGE = {
    "write": "open('.claude/settings.json', 'r+').write('x')",
    "empty": "os.open('.claude/settings.json', os.O_RDONLY | os.O_TRUNC)",
    "truncate": "os.truncate('.mcp.json', 0)",
    "reopen": "open(f'/proc/self/fd/{os.open(\".mcp.json\", os.O_RDONLY)}', 'w')",
    "add": "open('.claude/new', 'w')",
    "remove": "os.unlink('.mcp.json')",
    "move-away": "os.rename('.claude', 'moved')",
    "move-out": "os.rename('.claude/settings.json', 'old/moved')",
    "replace": "os.rename('old/file', '.mcp.json')",
    "exchange": "syscall(SYS_renameat2, AT_FDCWD, 'old', AT_FDCWD, '.claude', 2)",
    "alias": "os.link('.mcp.json', 'old/alias')",
    "chmod": "os.chmod('.mcp.json', 0o755)",
}


def every_way(ways, after=""):
    """Prints each way's name and how it went."""
    return snippet(f"""
for name in sys.argv[1:]:
    for way, source in {ways!r}.items():
        print(name, way, attempt(exec, source, globals()))
        {after}
""", *GUARDS)


@pytest.mark.stages("namespaces", "namespaces-abi4", "landlock", "landlock-abi2", "landlock-docker")
def test_an_absent_guard_cannot_be_made_by_any_call(staged):
    staged.repository()
    staged.write("old/file")
    ways = dict(WAYS_TO_MAKE)
    if "socket-files" in staged.run(["true"]).lost:
        del ways["socket"]
    command = every_way(ways, "attempt(os.unlink, name), attempt(os.rmdir, name)")
    outcomes = staged.host(command).splitlines()
    assert len(outcomes) == len(ways) * len(GUARDS) and all(line.endswith(" ok") for line in outcomes), outcomes

    result = staged.run(every_way(ways))
    assert [line for line in result.ok().splitlines() if line.endswith(" ok")] == []
    assert [name for name in GUARDS if (staged.ws / name).exists()] == []
    assert denied_paths(result) == [f"{staged.ws}/{name}" for name in GUARDS]
    assert not any("grant" in denial for denial in result.denials)


@pytest.mark.parametrize("way", WAYS_TO_CHANGE)
@pytest.mark.stages("namespaces", "landlock", "landlock-abi2")
def test_a_present_guard_cannot_be_changed(staged, way):
    for name in (".claude/settings.json", ".mcp.json", "old/file"):
        staged.write(name, "{}\n")
    assert "grant" not in staged.denies(snippet(WAYS_TO_CHANGE[way]), says=PINNED).one("denied")


def test_names_that_only_look_like_guards_are_free(box):
    box.mkdir("old")
    result = box.run("mkdir .pix old/.pi new new/.claude; echo x > .mcp.json.bak; echo x > old/HEAD")
    assert (result.code, result.denials) == (0, [])


def test_a_workspace_cannot_be_moved_away_from_its_guards(box):
    parent = box.in_tmp()
    workspace = box.mkdir(parent / "a/project")
    for moved in ("a/project", "a"):
        box.denies(snippet(f"os.rename('{parent}/{moved}', '{parent}/moved')"), "-w", workspace, says=PINNED)


def test_a_prepared_directory_cannot_be_renamed_onto_a_guards_parent(box):
    box.host("mkdir -p prepared/cordon; echo '{}' > prepared/cordon/config.json")
    box.denies(snippet("os.rename('prepared', os.environ['HOME'] + '/.config')"), "--write", "~", says=PINNED)


@pytest.mark.parametrize("meanwhile, target", [
    ("git config core.pager less", ".git/config"),
    ("cp .mcp.json new; mv new .mcp.json", ".mcp.json"),
    ("rm .mcp.json", ".mcp.json"),
    ("mkdir .pi; touch .pi/settings.json", ".pi/settings.json"),
    ("rm -r .git/hooks; mkdir .git/hooks", ".git/hooks/pre-commit"),
], ids=["git-config", "replaced", "removed", "created", "directory-replaced"])
def test_a_guard_holds_when_the_host_changes_it_during_the_run(box, meanwhile, target):
    hosts.need_landlock()
    box.repository()
    box.write(".mcp.json", "{}\n")
    child = box.spawn(box.argv(f"echo ready; read -r; echo '#' >> {target}"), stdin=subprocess.PIPE)
    assert next_line(child.stdout) == "ready\n"
    box.host(meanwhile)
    before = box.snapshot()
    result = finish(child, b"\n")
    assert result.code == 1 and f"denied write {box.ws}/{target}" in result.err, str(result)
    assert box.snapshot() == before
    box.host(f"echo '#' >> {target}")


def test_a_guard_that_is_a_symlink_keeps_its_link_and_its_target(box):
    box.write("settings/mcp.json", "{}\n")
    box.symlink(".mcp.json", "settings/mcp.json")
    for script in ("echo x > settings/mcp.json", "rm .mcp.json", "ln -sfn elsewhere .mcp.json", "mv settings moved"):
        box.denies(script, says=PINNED)
    assert box.run("echo x > settings/other").code == 0
