"""Small programs that the benchmarks start as processes."""
