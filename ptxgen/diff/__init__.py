"""What a change to specs, templates or settings means for callers."""
