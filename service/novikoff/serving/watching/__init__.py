"""Watch what named models are sent, for drift."""
