"""DamExchange, over TCP."""
