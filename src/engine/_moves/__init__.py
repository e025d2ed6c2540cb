"""The move generator's parts, a capture's route, and perft in all its forms."""
