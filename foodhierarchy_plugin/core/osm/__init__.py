"""What OpenStreetMap's tags mean for roads and places."""
