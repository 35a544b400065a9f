"""Tests of configuration files: their layers, formats and errors, and trust."""
