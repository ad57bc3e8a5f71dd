"""The web page. It knows the service only through the public API."""
