"""The tool table and what each tool does."""
