import pytest

from .harness import Setup


@pytest.fixture
def setup(world):
    return Setup(world)
