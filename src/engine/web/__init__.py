"""The browser board: a small server that knows the rules and keeps the work, and a page that draws what it is told."""
