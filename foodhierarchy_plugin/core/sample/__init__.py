"""A simulated city, in metres around (0, 0), with known levels."""
