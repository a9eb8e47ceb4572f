"""Packaging, the demo and the benchmarks."""
