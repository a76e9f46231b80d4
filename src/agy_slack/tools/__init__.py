"""One module a tool, in `reading/` or `writing/`. To add a tool, copy one of them."""
