"""The routes under /api. Each is a method that takes its request's body, and is named as its path."""
