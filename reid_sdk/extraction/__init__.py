"""From crops to the vectors of each region."""
