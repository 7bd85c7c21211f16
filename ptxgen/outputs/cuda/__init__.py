"""What the templates of the bundled `cuda` output get beside the documented context."""
