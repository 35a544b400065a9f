"""Where the file system ignores case, another spelling of a protected name is protected too."""
import re

import pytest

from support.world import HIDDEN, PINNED

from .mounts import workspace_that_ignores_case

SET_UP = "git init -q --template=; mkdir .git/hooks .claude; echo {} > .claude/settings.json; echo secret > .env"
STATE = "find . | sort; cat .git/config .claude/* .env"
# Each attempt, and what undoes it by the protected spelling.
ATTEMPTS = {
    "mkdir .PI": "rmdir .pi",
    "echo x > .Cordon.json": "rm .cordon.json",
    "ln -s planted .MCP.JSON": "rm .mcp.json",
    "echo '#planted' >> .git/CONFIG": "grep planted .git/config; sed -i /planted/d .git/config",
    "echo x > .GIT/Hooks/pre-commit": "rm .git/hooks/pre-commit",
    "echo x > .CLAUDE/new": "rm .claude/new",
    "mv .CLAUDE moved": "mv moved .claude",
    "mv .GIT moved": "mv moved .git",
}


@pytest.fixture
def folding(box):
    launcher = workspace_that_ignores_case(box)
    box.host(SET_UP, under=launcher)
    return launcher


@pytest.mark.as_root
@pytest.mark.parametrize("attempt", ATTEMPTS)
def test_another_spelling_does_not_change_a_guard(box, folding, attempt):
    before = box.host(STATE, under=folding)
    box.host(f"{attempt}; {ATTEMPTS[attempt]}", under=folding)
    result = box.run(attempt, under=folding)
    assert result.code == 1 and re.search(PINNED, result.err), str(result)
    assert box.host(STATE, under=folding) == before


@pytest.mark.as_root
def test_another_spelling_does_not_read_a_hidden_file(box, folding):
    box.denies("cat .ENV", "--hide", ".env", under=folding, says=HIDDEN)


@pytest.mark.as_root
def test_ordinary_work_goes_on_where_case_is_ignored(box, folding):
    script = "echo x > Notes; mkdir .PIE; git config user.name Changed; git add notes; git commit -qm first; cat NOTES"
    result = box.run(script, under=folding)
    assert (result.ok(), result.denials) == ("x\n", [])


def test_other_spellings_are_free_where_case_counts(box):
    box.repository()
    result = box.run("mkdir .PI; echo x > .Cordon.json; echo x > .git/CONFIG; echo x > head")
    assert (result.code, result.denials) == (0, []), str(result)
