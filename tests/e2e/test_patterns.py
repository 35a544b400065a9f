"""Rules with *, ?, [...] and **."""
import pytest

from support.world import HIDDEN

pytestmark = pytest.mark.unprivileged

FILES = ["a.pem", "b.pem", "ab.pem", ".pem", "a.pem.txt", "keys/a.pem", "keys/note", "keys/deep/a.pem", "lib/a.pem"]
MATCHES = {
    "*.pem": ["a.pem", "b.pem", "ab.pem", ".pem"],
    "?.pem": ["a.pem", "b.pem"],
    "[b-z].pem": ["b.pem"],
    "[!b].pem": ["a.pem"],
    "*/a.pem": ["keys/a.pem", "lib/a.pem"],
    "k*": ["keys/a.pem", "keys/note", "keys/deep/a.pem"],
    "**/a.pem": ["a.pem", "keys/a.pem", "keys/deep/a.pem", "lib/a.pem"],
    "keys/**": ["keys/a.pem", "keys/note", "keys/deep/a.pem"],
    "keys/**/*.pem": ["keys/a.pem", "keys/deep/a.pem"],
    "*.absent": [],
}
READ = 'read -r line < "$name"'
WRITE = 'echo x >> "$name"'


def passing(box, directory, attempt, *options):
    """The files for which the attempt succeeds; unconfined, that is all of them."""
    for name in FILES:
        box.write(directory / name, "content\n")
    script = f"cd {directory}; for name in {' '.join(FILES)}; do if {attempt}; then echo $name; fi; done"
    assert box.host(script).split() == FILES
    return set(box.run(script, *options).ok().split())


@pytest.mark.parametrize("where", ["outside", "ws"])
@pytest.mark.parametrize("pattern", MATCHES)
def test_hide_covers_exactly_the_matches(box, pattern, where):
    directory = getattr(box, where)
    assert passing(box, directory, READ, "--hide", directory / pattern) == set(FILES) - set(MATCHES[pattern])


@pytest.mark.parametrize("pattern", MATCHES)
def test_read_covers_exactly_the_matches(box, pattern):
    assert passing(box, box.ws, WRITE, "--read", pattern) == set(FILES) - set(MATCHES[pattern])


@pytest.mark.parametrize("pattern", MATCHES)
def test_write_covers_exactly_the_matches(box, pattern):
    assert passing(box, box.outside, WRITE, "--write", box.outside / pattern) == set(MATCHES[pattern])


@pytest.mark.parametrize("level", ["--read", "--hide"])
@pytest.mark.parametrize("script", ["echo x > old/b.txt", "mkdir new; echo x > new/b.txt"])
def test_a_new_match_cannot_be_made(box, level, script):
    box.mkdir("old")
    box.denies(script, level, "*/b.txt", may_change=["new"])
    assert list(box.ws.glob("*/b.txt")) == []


def test_a_new_match_of_a_write_pattern_can_be_made(box):
    rule = ["--write", box.outside / "*.log"]
    box.run('echo x > "$O/build.log"', *rule).ok()
    assert box.read(box.outside / "build.log") == "x\n"
    box.denies('echo x > "$O/build.txt"', *rule)


def test_a_rule_beneath_a_match_is_more_specific(box):
    box.write(box.outside / "keys/public", "public\n")
    box.write(box.outside / "keys/private", "private\n")
    rules = ["--read", box.outside / "keys/public", "--hide", box.outside / "k*"]
    assert box.denies('cat "$O/keys/public" "$O/keys/private"', *rules, says=HIDDEN).out == "public\n"


def test_a_backslash_makes_a_wildcard_literal(box):
    box.write(box.outside / "f*", "star\n")
    assert box.denies('cat "$O/file" "$O/f*"', "--hide", f"{box.outside}/f\\*").out == "original\n"


def test_a_walk_does_not_follow_symlinks(box):
    box.symlink("loop", ".")
    box.symlink("away", box.outside)
    box.write("sub/file", "secret\n")
    assert box.denies('cat "$O/file" sub/file', "--hide", "**/file").out == "original\n"


@pytest.mark.parametrize("pattern", ["[a", "a**b", "*/../x", "*\\"])
def test_a_malformed_pattern_stops_the_run(world, pattern):
    assert pattern in world.refuses_to_start("bad-pattern", "--hide", pattern).replace("\\\\", "\\")
