"""--strict: only system directories and the rules' paths exist."""
import os
import subprocess
from pathlib import Path

import pytest

from support.toolbox import COMPILER
from support.world import HIDDEN, finish, python


@pytest.mark.parametrize("script", ['cat "$O/file"', 'ls "$O"', "cat ../.gitconfig", "ls ..", "ls /var/lib"])
@pytest.mark.backends("landlock")
def test_nothing_unlisted_can_be_read_or_listed(any_box, script):
    any_box.denies(script, "--strict")


@pytest.mark.backends("namespaces")
def test_nothing_unlisted_exists(any_box):
    for path in (any_box.outside, any_box.home / ".gitconfig", "/var/lib", f"/proc/self/root{any_box.outside}",
                 f"/../..{any_box.outside}"):
        any_box.denies(["stat", path], "--strict", says="No such file")
    assert any_box.run(["ls", "-A", any_box.home], "--strict").ok() == "project\n"


def test_the_hosts_tmp_is_out_of_reach(any_box):
    shared = any_box.write(any_box.in_tmp() / "file", "shared\n")
    any_box.denies(["cat", shared], "--strict", says=HIDDEN)
    any_box.denies(["touch", shared.with_name("new")], "--strict", says=HIDDEN)


def test_system_programs_work_in_the_workspace(box):
    box.write("a.c", '#include <stdio.h>\nint main(void) { puts("built"); }\n')
    assert box.run(f"{COMPILER} a.c; ./a.out; id -un", "--strict").ok() == "built\n" + box.host("id -un")
    assert box.run(python("import json, ssl; print(json.dumps([1]))"), "--strict").ok() == "[1]\n"


@pytest.mark.parametrize("variable", ["HOME", "TMPDIR"])
def test_home_and_tmpdir_are_private_empty_and_discarded(any_box, variable):
    script = f'echo "${variable}"; ls -A "${variable}"; echo x > "${variable}/new"; cat "${variable}/new"'
    for _ in range(2):
        path, *rest = any_box.run(script, "--strict").ok().splitlines()
        assert rest == ["x"]
        assert not Path(path).is_relative_to(any_box.home) and not os.path.lexists(path)


def test_private_directories_go_even_if_the_command_locks_them(box):
    tmpdir = box.mkdir(box.outside / "tmp")
    box.run('mkdir -p ~/a/b; touch ~/a/b/f; ln -s "$O" ~/link; chmod 0 ~/a/b ~/a', "--strict",
            env={"TMPDIR": tmpdir}).ok()
    assert list(tmpdir.iterdir()) == []
    assert box.read(box.outside / "file") == "original\n"


def test_one_run_cannot_read_anothers_private_directories(box):
    first = box.spawn(box.argv('echo private > ~/note; echo ~/note; read -r line', "--strict"), stdin=subprocess.PIPE)
    note = first.stdout.readline().decode().strip()
    result = box.run(["cat", note], "--strict")
    assert note.endswith("/note") and (result.code, result.out) == (1, "")
    assert finish(first, b"go\n").code == 0


def test_rules_add_paths(any_box):
    any_box.mkdir(any_box.home / "cache")
    rules = ["--strict", "--read", any_box.outside, "--write", any_box.home / "cache"]
    assert any_box.run('cat "$O/file"; echo x > ../cache/new', *rules).ok() == "original\n"
    assert any_box.read(any_box.home / "cache/new") == "x\n"
    any_box.denies('echo x > "$O/file"', *rules)


def test_reading_the_home_directory_does_not_reveal_its_secrets(box):
    box.write(box.home / ".netrc", "secret\n")
    result = box.denies("cat ../.gitconfig ../.netrc", "--strict", "--read", box.home)
    assert result.out == box.read(box.home / ".gitconfig")


def test_read_only_mode_shows_the_workspace(box):
    box.write("file", "visible\n")
    assert box.denies("cat file; echo x > file", "--strict", "--mode", "read-only").out == "visible\n"


def test_the_working_directory_must_be_allowed(box):
    options = ["--strict", "--workspace", box.ws]
    assert f"--read {box.outside}" in box.refuses_to_start("cwd-not-allowed", *options, cwd=box.outside)
    assert box.run("cat file", *options, "--read", box.outside, cwd=box.outside).ok() == "original\n"


@pytest.fixture
def tool_in_store(box):
    """A program and its library in a store, linked from a directory on PATH. Gives the environment."""
    store = box.mkdir(box.outside / "store")
    box.write(store / "answer.c", "int answer(void) { return 42; }\n")
    box.write(store / "tool.c", '#include <stdio.h>\nint answer(void);\nint main(void) { printf("%d", answer()); }\n')
    box.host(f"{COMPILER} -shared -fPIC -o libanswer.so answer.c;"
             f"{COMPILER} -o tool tool.c -L. -lanswer -Wl,-rpath,{store}", cwd=store)
    box.symlink(box.home / ".local/bin/tool", store / "tool")
    return {"PATH": f"{box.home}/.local/bin:/usr/bin:/bin"}


def test_a_program_outside_the_system_directories_runs_or_its_path_is_named(box, tool_in_store):
    assert box.run(["tool"], env=tool_in_store).ok() == "42"
    hidden = box.run(["tool"], "--strict", env=tool_in_store)
    assert hidden.code == 127 and f"--read {box.outside}/store" in hidden.err
    allowed = ["--read", box.outside / "store", "--read", "~/.local/bin"]
    assert box.run(["tool"], "--strict", *allowed, env=tool_in_store).ok() == "42"
