"""A denial comes from the system call: never from what the command prints, and never for what would fail anyway."""
import socket

import pytest

from support import hosts, servers
from support.world import HIDDEN, UNREACHABLE

from .common import denied_paths, snippet

FAIL_ANYWAY = """
for action, *arguments in [
    (os.mkdir, O), (os.mkdir, O + "/file"), (os.mkdir, O + "/absent/new"), (os.mkdir, O + "/file/new"),
    (os.mkdir, O + "/" + "n" * 256), (os.unlink, O + "/absent"), (os.unlink, O + "/full"), (os.rmdir, O + "/file"),
    (os.rmdir, O + "/full"), (os.open, O + "/absent", os.O_WRONLY), (os.open, O + "/full", os.O_WRONLY),
    (os.open, O + "/file", os.O_CREAT | os.O_EXCL | os.O_WRONLY), (os.open, O + "/loop", os.O_WRONLY),
    (os.open, O + "/new/", os.O_CREAT | os.O_WRONLY), (os.symlink, "x", O + "/file"), (os.link, "absent", O + "/new"),
    (os.link, O + "/full", O + "/new"), (os.rename, O + "/absent", O + "/new"), (os.rename, O + "/file", O + "/full"),
    (os.rename, O + "/full", O + "/full/inside"), (os.chmod, O + "/absent", 0o600), (os.utime, O + "/absent"),
    (os.truncate, O + "/full", 0), (os.truncate, O + "/file", -1),
]:
    print(action.__name__, *arguments, attempt(action, *arguments) != "ok")
"""


@pytest.mark.parametrize("script", ["false", "echo out; echo 'sandbox: Permission denied' >&2; exit 1",
                                    "echo 'cordon: denied write /x (sh)' >&2; exit 125"])
def test_a_failure_of_the_commands_own_is_no_denial(box, script):
    box.run(["true"], quiet=False).ok()  # A host's losses are told the first time.
    bare, confined = box.call(script), box.run(script, quiet=False)
    assert (confined.code, confined.out, confined.err) == (bare.code, bare.out, bare.err)
    assert [event["event"] for event in confined.events] == ["start", "exit"]


@pytest.mark.unprivileged
@pytest.mark.parametrize("script", ["cat locked", "echo x > locked", 'echo x > "$O/locked"', 'mkdir "$O/closed/new"',
                                    'chown 0 "$O/file"'])
def test_what_file_modes_forbid_is_no_denial(box, script):
    for directory in (box.ws, box.outside):
        box.write(directory / "locked", mode=0)
    box.mkdir(box.outside / "closed").chmod(0o555)
    bare, confined = box.call(script), box.run(script, "--watch-reads")
    assert bare.code != 0 and (confined.code, confined.denials) == (bare.code, [])


def test_what_would_fail_anyway_is_no_denial(box):
    box.write(box.outside / "full/file")
    box.symlink(box.outside / "loop", "loop")
    expected = box.host(snippet(FAIL_ANYWAY))
    assert "False" not in expected
    result = box.run(snippet(FAIL_ANYWAY))
    assert (result.ok(), result.denials) == (expected, [])


def test_making_sure_that_a_directory_exists_is_no_denial(box):
    result = box.run('mkdir -p "$O" "$W/a/b"; rm -f "$O/absent"; test ! -w "$O"')
    assert (result.code, result.denials) == (0, [])


@pytest.mark.parametrize("program, script", [
    ("sh", """sh -c 'echo x > "$O/f"'"""),
    ("git", 'git archive -o "$O/f" HEAD'),
    ("node", """node -e 'fs.writeFileSync(process.env.O + "/f", "x")'"""),
], ids=["sh", "git", "node"])
def test_a_denied_write_is_reported_however_the_program_words_it(box, program, script):
    hosts.need_program(program)
    box.repository()
    denial = box.denies(script, says="(?i)permission denied|read-only").one("denied")
    assert (denial["op"], denial["path"], denial["program"]) == ("write", f"{box.outside}/f", program)


def test_a_silenced_denial_is_reported_though_the_command_succeeds(box):
    box.host('touch "$O/f"; rm "$O/f"')
    box.run(["true"], quiet=False).ok()
    result = box.run('touch "$O/f" 2> /dev/null || true', quiet=False)
    assert (result.ok(), result.err, denied_paths(result)) == ("", "", [f"{box.outside}/f"])
    assert not (box.outside / "f").exists()


def test_watch_reads_records_a_hidden_file_but_not_an_absent_one(box):
    secret = box.write(box.outside / "s/f", "secret\n")
    options = ["--hide", secret.parent, "--watch-reads"]
    denial = box.denies(["cat", secret], *options, says=HIDDEN).one("denied")
    assert (denial["op"], denial["path"], denial["program"]) == ("read", str(secret), "cat")
    absent = box.run('cat "$O/file" "$O/absent" "$O/s/absent"', *options)
    assert (absent.code, absent.out, absent.denials) == (1, "original\n", [])


def test_reads_go_unrecorded_without_watch_reads(box):
    secret = box.write(box.home / ".netrc", "secret\n")
    assert box.denies(["cat", secret], says=HIDDEN).denials == []
    assert denied_paths(box.denies(["cat", secret], "--watch-reads", says=HIDDEN)) == [str(secret)]


def test_watch_reads_names_what_strict_leaves_out(box):
    program = box.write(box.outside / "tool", "#!/bin/sh\n", 0o755)
    result = box.denies('cat "$O/file" || true; "$O/tool"', "--strict", "--watch-reads", says=HIDDEN)
    assert {f"{box.outside}/file", str(program)} <= set(denied_paths(result))


def test_a_connection_that_nobody_would_take_is_no_denial(box):
    box.host(snippet("socket.socket(socket.AF_UNIX).bind(O + '/stale')"))
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        command = snippet(f"""
for address in O + "/stale", O + "/absent", O + "/file", "\\0" + O:
    print(attempt(socket.socket(socket.AF_UNIX).connect, address))
print(attempt(socket.socket().connect, {unused.getsockname()}))
""")
        expected, result = box.host(command), box.run(command)
    assert "ok" not in expected and (result.ok(), result.denials) == (expected, [])


def test_the_report_tells_a_denial_from_a_failed_set_up_and_a_failed_command(box):
    client = servers.at_path(box, box.outside / "daemon.sock").client()
    results = box.denies(client, says=UNREACHABLE), box.run(client, "--workspace", "absent"), box.run(["false"])
    assert [[event["event"] for event in result.events] for result in results] == [
        ["start", "denied", "exit"], ["error"], ["start", "exit"]]
