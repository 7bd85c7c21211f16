"""Support for the differential test against the installed `cuda::ptx`."""
