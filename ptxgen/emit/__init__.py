"""Renders templates, and keeps an output folder in step with them."""
