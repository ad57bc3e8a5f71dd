"""The route that gives a run's terms."""

from flask import Response, jsonify

from novikoff.errors import ConflictError
from novikoff.runs import Run, pick_classifier
from novikoff.terms.schemas import TermList, TermsProgress, TermsQuery
from novikoff.terms.waiting import description_of
from novikoff.web.current import context
from novikoff.web.routing import Routes

routes = Routes("runs", "", name="terms")


@routes.operation("GET", "/v1/runs/<run_id>/terms", problems=(404, 409), waits=True)
@routes.pending_response(TermsProgress, "They are being measured")
@routes.query(TermsQuery)
@routes.response(200, TermList)
def get_terms(run_id: str, classifier: str | None = None) -> Response:
    """Give what each column, or pair of columns, adds to a run's scores

    A job measures them once, on up to 60,000 training rows. The request waits for it up to 20
    seconds, and then answers 202. Past 10 labels, the classifiers share 1,000 terms.
    """
    run = context().database.load(Run, run_id)
    if not run.is_trained:
        raise ConflictError(f"The run is {run.status}, and only a run that is trained has terms.")
    wanted = None if classifier is None else pick_classifier(run, classifier).classifier
    work = description_of(context(), run_id)
    if (found := work.terms) is None:
        response = jsonify(run_id=run_id, status=work.status)
        response.status_code, response.headers["Retry-After"] = 202, "1"
        return response
    if wanted is not None:
        found["terms"] = [one for one in found["terms"] if one["classifier"] == wanted]
        found["classifiers"] = [one for one in found["classifiers"] if one["classifier"] == wanted]
    return jsonify(found)


ROUTES = [routes]
