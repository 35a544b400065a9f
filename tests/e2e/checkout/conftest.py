"""`checkout` is one of each kind, of a repository that holds FILES."""
import pytest

pytest.register_assert_rewrite("checkout.checkouts")

from .checkouts import KINDS, Checkout, project  # noqa: E402


@pytest.fixture(params=KINDS)
def kind(request):
    return request.param


@pytest.fixture
def checkout(world, kind):
    project(world)
    return Checkout.new(world, kind)
