"""Tests that a hostile repository, or what an earlier command left behind, lifts no protection."""
