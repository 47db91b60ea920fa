"""What the studio shows while nothing is open."""
