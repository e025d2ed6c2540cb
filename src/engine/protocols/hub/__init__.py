"""Hub, the protocol of Scan, its GUI and lidraughts bots."""
