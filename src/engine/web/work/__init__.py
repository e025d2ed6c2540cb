"""A user's games, studies, reviews and drills, which live in SQLite in the data folder."""
