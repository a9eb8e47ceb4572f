"""Searches over the road graph, and the measures built on them."""
