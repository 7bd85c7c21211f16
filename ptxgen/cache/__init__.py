"""Results that commands keep for later ones, each under a digest of everything that it was made from."""
