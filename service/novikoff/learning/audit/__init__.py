"""How many rows stand in the way of a separator, with proof, and which labels look wrong."""
