"""Games against people, in the terminal and the browser."""
