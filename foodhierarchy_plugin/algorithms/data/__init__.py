"""What the algorithms that get and prepare data share."""
