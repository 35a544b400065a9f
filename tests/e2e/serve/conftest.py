"""A server with one agent, for tests to which the back end and the options do not matter."""
import pytest

from support import serve


@pytest.fixture
def server(world):
    return serve.start(world)


@pytest.fixture
def agent(server):
    return server.open()
