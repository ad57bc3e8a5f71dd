"""Monitoring: health checks and metrics."""

from novikoff.monitoring.routes import ROUTES
