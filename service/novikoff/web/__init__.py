"""What all routes share: access, problems, paging, waiting, idempotency and OpenAPI."""
