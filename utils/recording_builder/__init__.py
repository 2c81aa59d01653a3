"""Turns a text description into a perf.data recording, for tests."""
