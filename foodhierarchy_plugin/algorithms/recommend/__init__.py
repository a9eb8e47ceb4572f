"""What the three algorithms of the recommendation share."""
