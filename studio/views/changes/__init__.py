"""What if: the changes that are being tried."""
