"""Instructions as tables for Python kernel languages, and the Python call of a form."""
