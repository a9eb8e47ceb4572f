"""What the algorithms on the road network share."""
