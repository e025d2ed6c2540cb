"""An engine author's tools besides matches. Each works with any engine that a SPEC can name."""
