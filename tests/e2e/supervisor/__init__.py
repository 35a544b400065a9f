"""Tests of the supervisor: what it records, and what it does on a command's behalf."""
