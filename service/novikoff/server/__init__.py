"""The long-running processes, built from the other folders: the API's server and the worker."""
