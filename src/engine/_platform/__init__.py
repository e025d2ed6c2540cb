"""What depends on the compiler, the processor or the system."""
