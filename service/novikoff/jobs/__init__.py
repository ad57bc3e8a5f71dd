"""The only place that knows the job engine, DBOS."""
