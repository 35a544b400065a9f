"""The build, installed once in the toolbox."""
import pytest

from .installation import Installation


@pytest.fixture(scope="session")
def installed(toolbox):
    return Installation(toolbox.directory / "installed")
