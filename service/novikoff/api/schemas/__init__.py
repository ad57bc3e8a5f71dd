"""One declaration per request and response, which both validates and documents it."""
