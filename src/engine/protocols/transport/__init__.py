"""Bytes to and from other programs: processes, pipes, sockets and framing."""
