"""The evaluation: each architecture of the network, its loading and its vector arithmetic."""
