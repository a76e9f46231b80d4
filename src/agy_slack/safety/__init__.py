"""The gate that every write passes."""
