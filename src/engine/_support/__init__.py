"""Plumbing with nothing of draughts in it: checks of arguments, paths, locks, safe writing, text and threads."""
