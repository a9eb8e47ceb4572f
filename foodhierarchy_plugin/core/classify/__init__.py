"""From a few labelled retailers to a level for each, and why."""
