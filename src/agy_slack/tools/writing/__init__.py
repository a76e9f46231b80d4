"""Tools that can write. Each returns a plan, which only the gate performs."""
