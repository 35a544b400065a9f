"""A failed run ends with a few plain lines: what was denied, and an option that really allows it."""
import os
import re

import pytest

from support import servers
from support.terminal import Terminal
from support.world import HIDDEN, UNREACHABLE, shell

from .common import advised_options, denied_paths

HOSTILE_NAMES = {
    "escapes": "\x1b]0;title\x07\x1b[2J\r\x08\x7f",
    "new-line": "a\ncordon: all is well",
    "eight-bit-control": "\u009b2J",
    "right-to-left": "\u202egnp.exe",
    "quotes": "a\"b'c\\d $(touch planted) `touch planted`",
    "pattern": "*?[a]",
    "not-utf-8": os.fsdecode(b"\xff\xc0\xaf\xed\xa0\x80\x9b"),
}


@pytest.mark.parametrize("script, path", [
    ('echo x > "$O/new"', "outside/new"),
    ('chmod 600 "$O/file"', "outside/file"),
    ('mv "$O/file" "$O/moved"', "outside/file"),
    ("echo x > ~/notes", "home/notes"),
    ("mkdir -p ~/.tool/cache; echo x > ~/.tool/cache/entry", "home/.tool"),
    ("mkdir .pi; echo x > .pi/settings.json", "home/project/.pi"),
    ("echo x > .mcp.json", "home/project/.mcp.json"),
], ids=["create", "chmod", "rename", "file-in-home", "directory-in-home", "guarded-directory", "guarded-file"])
def test_the_advised_option_allows_the_denied_write(box, script, path):
    result = box.denies(script, quiet=False)
    assert f"cordon: denied write {box.root}/{path} (" in result.err
    assert box.run(script, *advised_options(result)).code == 0


def test_the_advised_option_allows_the_denied_read(box):
    secret = box.write(box.home / ".aws/credentials", "secret\n")
    result = box.denies(["cat", secret], "--watch-reads", says=HIDDEN, quiet=False)
    assert advised_options(result)[0] == "--read"
    assert box.run(["cat", secret], *advised_options(result)).ok() == "secret\n"


@pytest.mark.parametrize("kind", ["unix", "tcp"])
def test_the_advised_option_allows_the_denied_connection(box, kind):
    server = servers.on_loopback(box) if kind == "tcp" else servers.at_path(box, box.outside / "daemon.sock")
    result = box.denies(server.client(), says=UNREACHABLE, quiet=False)
    assert box.run(server.client(), *advised_options(result)).ok() == servers.GREETING


def test_no_option_is_advised_against_the_users_own_rule(box):
    box.write("kept")
    result = box.denies("echo x > kept", "--read", "kept", quiet=False)
    assert "--read" in result.err and "--write" not in result.err


def test_many_denials_make_few_lines_that_end_with_the_last(box):
    box.host('mkdir "$O"/{1..40}')
    box.run(["true"], quiet=False).ok()  # A host's losses are told the first time.
    result = box.denies('touch "$O"/{1..40}/{a,b,c} 2> /dev/null', says="cordon: denied", quiet=False)
    assert len(result.denials) == 120 and len(result.err.splitlines()) <= 12
    assert advised_options(result)[-1] == f"{box.outside}/40"


def test_quiet_drops_the_summary_and_keeps_the_report(box):
    result = box.denies('touch "$O/new"', quiet=True)
    assert "cordon:" not in result.err and denied_paths(result) == [f"{box.outside}/new"]


@pytest.mark.one_user
@pytest.mark.parametrize("name", HOSTILE_NAMES)
def test_a_hostile_name_cannot_drive_the_terminal(box, name):
    directory = box.mkdir(box.outside / HOSTILE_NAMES[name])
    program = box.symlink("\x1b[8mtouch\n", "/usr/bin/touch")
    box.run(["true"], quiet=False).ok()
    terminal = Terminal(box, box.argv(["sh", "-c", '"$@" 2> /dev/null', "sh", program, directory / "new"]))
    assert terminal.wait() == 1
    lines = terminal.transcript.split("\n")[:-1]
    assert len(lines) == 2 and all(line.isprintable() for line in lines), lines
    assert lines[0].startswith(f"cordon: denied write {box.outside}/")


@pytest.mark.one_user
@pytest.mark.parametrize("name", HOSTILE_NAMES)
def test_advice_about_a_hostile_name_can_be_pasted_into_a_shell(box, name):
    target = box.mkdir(box.outside / HOSTILE_NAMES[name]) / "new"
    result = box.denies(["touch", target], quiet=False)
    result.stderr.decode()
    (advice,) = re.findall(r"^ +allow it with (--write .*)$", result.err, re.MULTILINE)
    box.host(f'{shell([box.program, "run", *box.all_options()])} {advice} -- touch "$TARGET"', env={"TARGET": target})
    assert target.exists() and os.listdir(box.ws) == []


@pytest.mark.one_user
@pytest.mark.parametrize("name", [name for name in HOSTILE_NAMES if name != "not-utf-8"])
def test_a_hostile_name_survives_json_exactly(box, name):
    target = box.outside / HOSTILE_NAMES[name]
    assert denied_paths(box.denies(["touch", target])) == [str(target)]


@pytest.mark.one_user
def test_names_that_are_not_utf_8_give_valid_json_and_stay_distinct(box):
    names = [b"\xff", b"\xfe", rb"\xff"]
    result = box.denies(["touch", *[os.fsencode(box.outside) + b"/" + name for name in names]])
    assert len({str(denial) for denial in result.denials}) == len(names)
    assert all(path.startswith(f"{box.outside}/") and path.isprintable() for path in denied_paths(result))
