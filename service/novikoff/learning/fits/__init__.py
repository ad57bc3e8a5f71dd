"""The one interface for fitting, behind which stand the traced loop and the solvers.

Runs, folds and audits all call `start_fit`, and `advance` the `Fit` until it gives a stop reason. A
rule with steps of its own gets a `Training`, whose result is the same bits everywhere. One that
`is_solved` gets a `Solving`, whose result is within its gap of the best. A fold hands its requests
to `batches_of`, and advances the batches without knowing their kind.
"""
