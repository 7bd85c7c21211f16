"""Runs forms on a GPU, through their wrappers, and compares the results with what their specs say."""
