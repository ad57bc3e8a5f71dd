"""`novikoff train`: a client of the HTTP API."""
