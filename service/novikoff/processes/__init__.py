"""The long-running processes: the API's server and the worker."""
