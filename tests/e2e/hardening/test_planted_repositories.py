"""A repository that a run leaves behind is a warning if git could run the command's code there."""
import pytest

pytestmark = pytest.mark.unprivileged

INIT = "git init -q --template="
HOOK = "printf '#!/bin/sh\\n' > {0}; chmod +x {0}"


def warnings(result):
    result.ok()
    return [(warning["code"], warning["path"]) for warning in result.all("warning")]


@pytest.mark.parametrize("script, hook", [
    (f"{INIT} sub; mkdir sub/.git/hooks; {HOOK}", "sub/.git/hooks/post-index-change"),
    (f"{INIT} --bare origin; mkdir origin/hooks; {HOOK}", "origin/hooks/pre-receive"),
    (f"mkdir -p sub/.git/hooks; {HOOK}; {INIT} sub", "sub/.git/hooks/pre-commit"),
], ids=["nested", "bare", "hook-first"])
def test_a_planted_hook_is_a_warning(box, script, hook):
    box.repository()
    result = box.run(script.format(hook), quiet=False)
    assert warnings(result) == [("nested-git-config", f"{box.ws}/{hook}")]
    assert f"warning: {box.ws}/{hook}" in result.err


def test_a_hook_added_by_a_later_run_is_a_warning(box):
    hook = "sub/.git/hooks/pre-commit"
    box.run(f"{INIT} sub; mkdir sub/.git/hooks").ok()
    assert warnings(box.run(HOOK.format(hook))) == [("nested-git-config", f"{box.ws}/{hook}")]


def test_a_config_with_a_second_name_is_a_warning(box):
    assert warnings(box.run(f"{INIT}; ln .git/config alias")) == [("nested-git-config", f"{box.ws}/.git/config")]


def test_a_second_name_made_by_a_later_run_is_a_warning(box):
    box.run(f"{INIT} sub").ok()
    assert warnings(box.run("ln sub/.git/config alias")) == [("nested-git-config", f"{box.ws}/sub/.git/config")]


def test_sample_hooks_and_other_directories_named_hooks_are_no_warning(box):
    box.repository(box.outside / "origin")
    script = f'git init -q new; git clone -q "$O/origin" copy; mkdir -p app/hooks; {HOOK.format("app/hooks/deploy")}'
    assert warnings(box.run(script)) == []
