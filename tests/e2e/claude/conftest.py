"""`claude` is the real Claude Code after `cordon setup claude`; `direct` starts prefix and hook without it."""
import pytest

pytest.register_assert_rewrite("claude.model", "claude.harness", "claude.direct")

from .direct import Direct  # noqa: E402
from .harness import Claude  # noqa: E402


@pytest.fixture
def claude(world):
    agent = Claude(world)
    agent.set_up()
    return agent


@pytest.fixture
def direct(world):
    return Direct(world)
