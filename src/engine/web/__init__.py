"""The browser board: a small server that knows the rules, and a page that only draws what it is told."""
