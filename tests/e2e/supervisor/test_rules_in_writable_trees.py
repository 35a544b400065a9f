"""The user's rules hold inside a writable tree and for absent paths, and cost their neighbours nothing."""
import pytest

from support.world import HIDDEN, PINNED

from .common import denied_paths, snippet

NEIGHBOURS_WORK = """
echo new > {0}/new; cat {0}/new; mkdir {0}/made; echo deep > {0}/made/file; mv {0}/made {0}/moved; cat {0}/moved/file
ln -s new {0}/link; cat {0}/link; rm -r {0}/new {0}/link {0}/moved
"""


@pytest.mark.parametrize("option", ["--read", "--hide"])
@pytest.mark.parametrize("present", [True, False], ids=["present", "absent"])
def test_a_protected_file_cannot_be_written_and_its_neighbours_can(box, option, present):
    box.write("src/other")
    if present:
        box.write("src/.env", "secret\n")
    for script in ("echo x >> src/.env", "mv src/other src/.env", "ln -sfn other src/.env"):
        box.denies(script, option, "src/.env", says=PINNED)
    box.denies(snippet("os.rename('src', 'moved')"), option, "src/.env", says=PINNED)
    result = box.run(NEIGHBOURS_WORK.format("src") + NEIGHBOURS_WORK.format("."), option, "src/.env")
    assert (result.ok(), result.denials) == ("new\ndeep\nnew\n" * 2, [])


@pytest.mark.parametrize("script", ["cat .env", "ln -s .env way; cat way", "ln .env way; cat way",
                                    "mv .env way; cat way", "cat /proc/self/cwd/.env", "cat <> .env"])
def test_a_hidden_file_in_the_workspace_cannot_be_read(box, script):
    box.write(".env", "secret\n")
    result = box.denies(script, "--hide", ".env", says=f"{HIDDEN}|{PINNED}", may_change=["way"])
    assert "secret" not in result.out


def test_a_hidden_file_cannot_be_reopened_through_a_path_descriptor(box):
    box.write(".env", "secret\n")
    box.denies(snippet("open(f'/proc/self/fd/{os.open(\".env\", os.O_PATH)}')"), "--hide", ".env", says=HIDDEN)


def test_a_protected_path_holds_beneath_parents_that_the_command_makes(box):
    result = box.denies("mkdir -p a/b; echo x > a/b/free; echo x > a/b/kept", "--read", "a/b/kept", may_change=["a"])
    assert denied_paths(result) == [f"{box.ws}/a/b/kept"]
    assert [path.name for path in (box.ws / "a/b").iterdir()] == ["free"]


@pytest.mark.parametrize("source", ["os.rename('prepared', 'a')", "os.symlink('prepared', 'a')"])
def test_a_prepared_tree_cannot_take_a_protected_paths_place(box, source):
    box.write("prepared/kept")
    box.denies(snippet(source), "--read", "a/kept", says=PINNED)


@pytest.mark.parametrize("pattern, script", [
    ("*.lock", "echo x > old.lock"),
    ("*.lock", "echo x > new.lock"),
    ("*/b.txt", "echo x > old/b.txt"),
    ("*/b.txt", "mkdir new; echo x > new/b.txt"),
    ("key-[0-9]?", "mkdir key-1a"),
    ("**/*.pem", "echo x > old/deep/server.pem"),
])
def test_a_pattern_protects_what_it_matches_and_nothing_else(box, pattern, script):
    for name in ("old.lock", "old/b.txt", "old/deep/server.pem"):
        box.write(name)
    assert len(box.denies(script, "--read", pattern, may_change=["new"]).denials) == 1
    assert not (box.ws / "new/b.txt").exists()
    assert box.run("touch lock old/a.txt old/deep/b.txt key-aa", "--read", pattern).code == 0


def test_an_absent_write_path_can_be_made_and_its_parent_stays_closed(box):
    options = ["--write", box.outside / "a/b"]
    box.run('mkdir -p "$O/a/b/c"; cd "$O/a/b"; echo x > c/f; chmod 600 c/f; mv c d; ln -s d e', *options).ok()
    assert box.read(box.outside / "a/b/e/f") == "x\n"
    for script in ('touch "$O/beside"', 'touch "$O/a/beside"'):
        box.denies(script, *options)


def test_an_absent_write_path_can_be_a_file(box):
    box.run('echo a > "$O/log"; echo b >> "$O/log"', "--write", box.outside / "log").ok()
    assert box.read(box.outside / "log") == "a\nb\n"


def test_an_absent_write_path_cannot_become_a_symlink(box):
    box.denies('ln -s ~ "$O/new"', "--write", box.outside / "new")


def test_an_atomic_save_beside_a_writable_file_names_the_directory_to_grant(box):
    result = box.denies('echo x > "$O/file.tmp"; mv "$O/file.tmp" "$O/file"', "--write", box.outside / "file")
    assert result.one("denied")["grant"] == str(box.outside)


def test_a_new_program_beside_a_hidden_file_runs_or_the_denial_says_when_it_will(box):
    box.write(".env")
    result = box.run("cp /bin/true program; ./program", "--hide", ".env")
    assert result.code == 0 or "next command" in result.one("denied")["detail"]
    assert box.run(["./program"], "--hide", ".env").code == 0
