import pytest

from .runners import use


@pytest.fixture
def bwrap(world):
    """A world whose user has chosen bubblewrap as the runner."""
    return use(world)
