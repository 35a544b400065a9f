"""`site` is `box` on a staged host, whose network leads nowhere but to the test's own servers."""
import pytest

pytest.register_assert_rewrite("network.attempts")

from .stage import Stage  # noqa: E402


@pytest.fixture
def site(box):
    box.stage = Stage(box)
    return box
