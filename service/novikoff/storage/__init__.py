"""Tables, sessions, and the codecs for what the tables hold."""
