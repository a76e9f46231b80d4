"""Pure parsers for what people type: names, links and times."""
