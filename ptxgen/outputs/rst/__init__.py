"""What the templates of the bundled `rst` output, and of `show`, get beside the documented context."""
