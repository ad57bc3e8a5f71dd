"""The one interface for fitting, behind which stand the traced loop and the solvers."""
