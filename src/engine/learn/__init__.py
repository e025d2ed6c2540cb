"""Self-play, weight fitting and book building."""
