"""A live grant gives no more than --write would, and the command cannot choose who is asked."""
import pytest

from support.world import PINNED

APPROVE = "#!/bin/sh\nexit 0\n"


@pytest.fixture
def approving(box):
    return ["--ask-command", box.write(box.root / "bin/judge", APPROVE, 0o755)]


@pytest.mark.parametrize("name", ["fish/config.fish", "git/config"])
def test_a_grant_leaves_the_start_up_files_beneath_it_guarded(box, approving, name):
    config = box.home / ".config"
    box.mkdir((config / name).parent)
    result = box.denies(f"touch ~/.config/new; echo '#' > ~/.config/{name}", *approving, may_change=[config / "new"])
    assert (result.one("granted")["grant"], (config / "new").exists()) == (str(config), True)


def test_a_start_up_file_is_never_offered(box, approving):
    result = box.denies("echo x >> ~/.bashrc", *approving)
    assert (result.all("granted"), result.one("denied").get("grant")) == ([], None)


def test_a_granted_directory_cannot_itself_be_moved_away(box, approving):
    cache = box.mkdir(box.outside / "cache")
    script = f"touch {cache}/new; rm {cache}/new; rmdir {cache}"
    box.write(box.root / "bin/judge", f"#!/bin/sh\ngrep -q '\"grant\":\"{cache}\"'\n", 0o755)
    assert box.denies(script, *approving, says=PINNED).one("granted")["grant"] == str(cache)


def test_a_link_to_the_judge_cannot_be_pointed_elsewhere(box, approving):
    box.symlink("ask", approving[1])
    box.denies("ln -sf planted ask", "--ask-command", "./ask")
    assert box.run('echo x > "$O/new"', "--ask-command", "./ask").one("granted")["grant"] == str(box.outside)


@pytest.mark.parametrize("present", [False, True], ids=["absent", "present"])
def test_no_judge_can_be_planted_earlier_on_the_path(box, approving, present):
    if present:
        box.mkdir("node_modules/.bin")
    box.env["PATH"] = f"{box.ws}/node_modules/.bin:{box.root}/bin:{box.env['PATH']}"
    box.options += ["--ask-command", "judge"]
    box.denies("mkdir -p node_modules/.bin; echo planted > node_modules/.bin/judge", may_change=["node_modules"])
    assert not (box.ws / "node_modules/.bin/judge").exists()
    box.run('mkdir -p node_modules/.bin; touch node_modules/.bin/other "$O/new"').ok()
