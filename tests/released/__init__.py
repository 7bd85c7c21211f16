"""Compares the PTX of a release's calls, compiled with that release's headers and with today's.

Only `listing.py` needs more than the standard library, so the comparison runs wherever there is an NVRTC.
"""
