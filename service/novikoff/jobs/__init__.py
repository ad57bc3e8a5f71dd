"""The job model, and the only place that knows the job engine, DBOS."""
