"""Tools that only read. Each returns a record."""
