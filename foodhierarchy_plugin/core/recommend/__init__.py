"""Which business suits a site."""
