"""Benchmarks. Each module in `sections` has a `run(bench)` that prints Markdown tables."""
