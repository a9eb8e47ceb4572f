"""What the algorithms that classify, validate and explain share."""
