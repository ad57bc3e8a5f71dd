"""The engine, transactions, binary values, and what all tables have in common."""
