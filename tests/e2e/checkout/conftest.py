"""`checkout` is one of each kind, of a repository that holds FILES."""
import pytest

pytest.register_assert_rewrite("checkout.checkouts")

from support.accounts import INVOKER  # noqa: E402

from . import mounts  # noqa: E402
from .checkouts import KINDS, Checkout, project  # noqa: E402


@pytest.fixture(params=KINDS)
def kind(request):
    return request.param


@pytest.fixture
def checkout(world, kind):
    project(world)
    return Checkout.new(world, kind)


@pytest.fixture
def in_memory(world):
    """For tests that flush thousands of files: the workspace and the state are each on a tmpfs, where that can be."""
    if INVOKER.is_root:
        mounts.tmpfs(world, world.ws)
        mounts.tmpfs(world, world.env["XDG_STATE_HOME"])
