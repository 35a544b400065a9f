"""The deputy neither undoes nor breaks a program's own confinement, and a nested cordon only narrows."""
import errno

import pytest

from support import hosts
from support.result import parse_report
from support.world import HIDDEN, remove_tree, shell

from .common import snippet

CONFINE = """
WRITE_FILE, MAKE_DIR, MAKE_REG = 1 << 1, 1 << 7, 1 << 8

def confine(*writable):
    rights = WRITE_FILE | MAKE_DIR | MAKE_REG
    ruleset = syscall(SYS_landlock_create_ruleset, struct.pack("Q", rights), 8, 0)
    for path in writable:
        syscall(SYS_landlock_add_rule, ruleset, 1, struct.pack("=Qi", rights, os.open(path, os.O_PATH)), 0)
    check(libc.prctl(38, 1, 0, 0, 0))
    syscall(SYS_landlock_restrict_self, ruleset, 0)
    os.close(ruleset)

def probe(label):
    print(label, *[attempt(open, f"{place}/{label}", "w") for place in (".", "a", "a/b")], flush=True)

def in_child(action):
    if (child := os.fork()) == 0:
        action()
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0

os.makedirs("a/b")
"""
CASES = {
    "layers": ("confine('a'); probe('one'); confine('a/b'); probe('two'); confine('.'); probe('three')",
               "one EACCES ok ok\ntwo EACCES EACCES ok\nthree EACCES EACCES ok\n"),
    "inherited": ("confine('a'); in_child(lambda: probe('child'))\n"
                  "os.execlp('sh', 'sh', '-c', 'mkdir a/x; mkdir x 2> /dev/stdout | wc -l')",
                  "child EACCES ok ok\n1\n"),
    "parent-stays-free": ("in_child(lambda: (confine('a'), probe('child'))); probe('parent')",
                          "child EACCES ok ok\nparent ok ok ok\n"),
    "limit-lowered": ("import resource; confine('a'); resource.setrlimit(10, (0, 0)); print(attempt(os.mkdir, 'x'))",
                      "EACCES\n"),
    "one-thread": ("thread = threading.Thread(target=lambda: (confine('a'), probe('thread')))\n"
                   "thread.start(); thread.join()", "thread EACCES ok ok\n"),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.stages("namespaces", "landlock", "landlock-docker")
def test_a_program_that_confines_itself_is_as_confined_as_outside(staged, case):
    hosts.need_landlock()
    source, expected = CASES[case]
    assert staged.host(snippet(CONFINE + source)) == expected
    remove_tree(staged.ws)
    staged.mkdir(staged.ws)
    assert staged.run(snippet(CONFINE + source)).ok() == expected


@pytest.mark.one_user
def test_hundreds_of_programs_can_confine_themselves_in_one_run(box):
    hosts.need_landlock()
    source = "for n in range(600): in_child(lambda: (confine('a'), os.mkfifo(f'a/{n}')))\nconfine('a'); probe('last')"
    assert box.run(snippet(CONFINE + source)).ok() == "last EACCES ok ok\n"


@pytest.mark.stages("namespaces", "landlock", "landlock-abi2", "landlock-docker")
def test_xz_compresses_and_expands_in_place(staged):
    hosts.need_program("xz")
    staged.write("data", "text\n" * 1000, 0o640)
    result = staged.run("xz data; test ! -e data; xz -d data.xz; mkdir new; xz -c data > new/a.xz; xz -d new/a.xz")
    assert (result.ok(), result.err, result.denials) == ("", "", [])
    assert staged.read("data") == staged.read("new/a") == "text\n" * 1000
    assert (staged.ws / "data").stat().st_mode & 0o777 == 0o640


def nested(box, script, *options):
    hosts.need_landlock()
    return [box.program, "run", "--quiet", *options, "--", "bash", "-ec", script]


def test_a_nested_cordon_works_in_the_workspace(box):
    source = "os.makedirs('a'); os.mkdir('b'); open('a/f', 'w'); os.link('a/f', 'b/g'); os.rename('a/f', 'b/f')"
    box.run(nested(box, shell(snippet(source)))).ok()
    assert sorted(path.name for path in box.ws.glob("*/*")) == ["f", "g"]


@pytest.mark.parametrize("script, options", [
    ('touch "$O/new"', ["--write", "../../outside"]),
    ('touch "$O/new"', ["--mode", "danger-full-access"]),
    ("mkdir .pi", ["--mode", "danger-full-access"]),
    ("touch .git/hooks/new", ["--write", ".git/hooks"]),
    ("cat ~/.netrc", ["--read", "~/.netrc"]),
], ids=["write", "full-access", "absent-guard", "lifted-guard", "secret"])
def test_a_nested_cordon_cannot_widen(box, script, options):
    box.repository()
    box.write(box.home / ".netrc", "secret\n")
    result = box.denies(nested(box, f"echo started; {script}", "--best-effort", *options), says=HIDDEN)
    assert result.out == "started\n"


@pytest.mark.parametrize("script, options", [
    ("touch new", ["--mode", "read-only"]),
    ("mkdir new", ["--workspace", "src", "--no-git-root"]),
    ("echo x >> README", ["--workspace", "src", "--no-git-root"]),
    ("git config user.name Changed", ["--mode", "read-only"]),
], ids=["read-only", "create", "append", "git-config"])
def test_the_outer_deputy_keeps_a_nested_cordons_limits(box, script, options):
    box.repository()
    before = box.snapshot()
    result = box.run(nested(box, f"echo started; {script}", *options))
    assert result.out == "started\n" and result.code != 0 and "Permission denied" in result.err, str(result)
    assert box.snapshot() == before
    assert box.run(script).code == 0


def test_a_nested_cordon_names_what_it_lacks_without_a_listener(box):
    start = parse_report(box.run(nested(box, "true", "--report-fd", "1")).stdout)[0]
    assert {"denial-records", "absent-guards", "metadata"} <= set(start["lost"])
    box.run(nested(box, "echo ran", "--require")).failed_with("protection-lost")


def test_a_host_that_gives_no_listener_still_confines_and_names_the_losses(box):
    new_listener = 1 << 3
    under = hosts.failing(box, hosts.Fault("seccomp", errno.EBUSY).with_flag(1, new_listener))
    result = box.denies('touch "$O/new"', under=under)
    assert {"denial-records", "absent-guards"} <= result.lost and result.denials == []
    assert result.lost == box.run(["true"], "--no-supervisor").lost


def test_without_the_supervisor_the_losses_are_told_only_the_first_time(box):
    first, second = (box.run(["true"], "--no-supervisor", quiet=False) for _ in range(2))
    assert "denial-records" in first.lost & second.lost
    assert "absent-guards" in first.err and second.err == ""
