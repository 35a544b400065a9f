"""Tests of configuration files: their layers, formats and errors, and trust."""
import pytest

pytest.register_assert_rewrite("config.config_files")
