"""What `cordon setup` refuses, whatever the agent."""
import pytest

from .common import move_program, refused, set_up

pytestmark = pytest.mark.one_user


@pytest.mark.parametrize("arguments, says", [
    ("", "no agent given"),
    ("emacs", "give pi, claude or mcp"),
    ("claude pi", "'pi' is one word too many"),
    ("mcp pi codex", "'codex' is one word too many"),
    ("mcp emacs", "give claude, codex or pi"),
    ("mcp --remove", "--remove needs a client"),
    ("pi --net on", "--net means nothing"),
    ("claude --remove --net on", "--net means nothing"),
    ("claude --workspace .", "--workspace means nothing"),
    ("claude --net maybe", "on or off"),
])
def test_a_wrong_command_line_is_explained(world, arguments, says):
    assert says in refused(world, "usage", *arguments.split())


@pytest.mark.parametrize("agent, variable", [("claude", "CLAUDE_CONFIG_DIR"), ("pi", "PI_CODING_AGENT_DIR"),
                                             ("mcp codex", "CODEX_HOME")])
def test_a_relative_directory_is_refused(world, agent, variable):
    assert variable in refused(world, "bad-path", *agent.split(), env={variable: "here"})


@pytest.mark.parametrize("directory", ["new\nline", "latin\udce9"])
def test_a_program_whose_path_is_not_text_is_refused(world, directory):
    move_program(world, directory)
    assert "rename it" in refused(world, "bad-path", "claude")


def test_receipts_of_another_version_are_not_guessed_at(world):
    world.write(world.root / "state/cordon/setup.json", '{"version": 2, "files": {}}')
    assert "newer cordon" in refused(world, "state-failed", "claude", "--remove")


def test_the_receipts_hold_none_of_the_users_other_settings(world):
    world.write(world.home / ".claude/settings.json", '{"env": {"TOKEN": "hunter2"}, "hooks": {}}')
    said = set_up(world, "claude").ok()
    assert "hunter2" not in world.read(world.root / "state/cordon/setup.json") + said
