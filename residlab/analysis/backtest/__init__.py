"""What only a back-test has: series of any size, horizons, and a naive forecast to beat."""
