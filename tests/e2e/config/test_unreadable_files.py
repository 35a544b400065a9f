"""A file that cannot be read never loses its rules in silence."""
import pytest

from .config_files import project_file, user_file

pytestmark = pytest.mark.unprivileged


def test_a_file_that_may_not_be_read_stops_the_run(world):
    project_file(world, {"hide": ["a"]}).chmod(0)
    assert "Permission denied" in world.refuses_to_start("bad-config")


def test_a_users_file_in_a_directory_that_may_not_be_searched_is_not_taken_for_absent(world):
    user_file(world, {"hide": ["a"]}).parent.chmod(0)
    result = world.run(["true"], quiet=False)
    assert "config.json" in result.err, str(result)
