"""Builds and verifies the tables."""
