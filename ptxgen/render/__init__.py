"""Makes a project's output: one part for each spec, from the cache or from worker processes, and what joins them."""
