"""What the algorithms of the survey stage share."""
