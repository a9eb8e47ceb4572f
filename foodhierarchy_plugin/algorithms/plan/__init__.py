"""What the planning algorithms read, call and write."""
