"""Tests of `cordon setup`, which wires cordon into agents and takes it out again."""
import pytest

pytest.register_assert_rewrite("setup.common")
