"""The search: alpha-beta, its table, its move order and its tuned numbers."""
