"""The current code, on a database that a release has used."""

from dataclasses import dataclass

import numpy as np
import pytest
from onnx.reference import ReferenceEvaluator

from tests.support.client import ok, problem
from tests.support.service import Process, Server
from tests.upgrade import files, on_purpose, questions, team_jobs, team_work, work
from tests.upgrade.answers import answer, changes
from tests.upgrade.history import TAKEOVER_SECONDS, History, make_history
from tests.upgrade.releases import RELEASES, Installation, commit_of, released_examples

pytestmark = pytest.mark.upgrade

# One process takes all tests of a release, so that it is installed and compiled once. pytest keeps
# tests together by the place of their parameter, so the newest comes first in both lists.
VERSIONS = [pytest.param(one, marks=pytest.mark.xdist_group(one)) for one in reversed(RELEASES)]
since_0_2 = pytest.mark.parametrize("release", VERSIONS[:-1], indirect=True)


@dataclass
class Upgrade:
    history: History
    server: Server
    changes_before_any_work: list[str]
    lasting_changes: list[str]


def changed_answers(recording, server):
    return [
        change
        for asked, old, new in recording.repeat(server)
        for change in changes(old, new, f"{asked} ")
    ]


@pytest.fixture(scope="module", params=VERSIONS)
def release(request):
    folder = request.config.cache.mkdir(f"release-{commit_of(request.param)}")
    installation = Installation(request.param, folder)
    installation.install()
    return installation


@pytest.fixture(scope="module")
def upgrade(release, new_database, tmp_path_factory):
    folder = tmp_path_factory.mktemp("upgrade")
    with new_database() as url, new_database() as spare_url:
        history = make_history(release, folder, url, spare_url)
        with Server(folder, url, "--no-worker") as server:
            assert not release.is_what_runs(server)
            server.api.headers.update(history.headers)
            found = changed_answers(history.at_the_stop, server)
            with Process(folder, url, "worker", takeover_seconds=TAKEOVER_SECONDS) as worker:
                worker.worker_id()
                for pending in (history.pending | history.pending_jobs).values():
                    work.ended(server.api, pending.path)
                # Before any test adds to what is stored.
                lasting = changed_answers(history.lasting, server)
                yield Upgrade(history, server, found, lasting)
                assert "Traceback" not in server.log + worker.log, server.log + worker.log


def test_the_release_left_its_long_runs_part_way(release, upgrade):
    begun = [one for one in upgrade.history.pending.values() if one.stopped]
    assert len(begun) == 2 * len(work.long_runs(release))
    for one in begun:
        assert one.stopped["status"] == "running"
        assert 0 < one.stopped["progress"]["updates"] < one.twin["progress"]["updates"]
        assert one.twin["progress"]["epoch"] == one.twin["progress"]["max_epochs"]


def test_lists_views_and_pending_work_stand_as_the_release_left_them(upgrade):
    assert on_purpose.without(on_purpose.PENDING_WORK, upgrade.changes_before_any_work) == []


def test_every_answer_keeps_its_fields_and_values(upgrade):
    assert on_purpose.without(on_purpose.STORED_THINGS, upgrade.lasting_changes) == []


@pytest.mark.parametrize("how", ["killed", "terminated", "queued"])
def test_pending_work_ends_as_the_release_would_have_ended_it(upgrade, how):
    pending = {name: one for (left, name), one in upgrade.history.pending.items() if left == how}
    twins = {name: questions.without_figures(one.twin) for name, one in pending.items()}
    outcomes = {
        name: questions.outcome(upgrade.server, one.path, one.stopped)
        for name, one in pending.items()
    }
    assert twins
    assert on_purpose.without_last_digits(changes(twins, outcomes)) == []


def test_a_repeated_idempotency_key_gives_what_the_release_made(upgrade):
    api, keyed = upgrade.server.api, upgrade.history.keyed
    for key, (request, old) in keyed.items():
        response = work.post_with_key(api, key, request)
        assert changes(old, answer(response), key) == []
        assert response.headers["Idempotent-Replayed"] == "true"
    problem(work.post_with_key(api, "run", keyed["inline"][0]), 422, "Idempotency-Key")


def test_a_new_run_finds_the_stored_bound_and_ends_like_the_old_run(upgrade):
    api, history = upgrade.server.api, upgrade.history
    runs = {name: work.start_run(api, history.dataset_ids, name) for name in work.FINISHED}
    assert {name: work.bound(api, run)["id"] for name, run in runs.items()} == history.bound_ids
    for name, run in runs.items():
        old, new = (questions.shared(ok(api.get(path))) for path in (history.runs[name], run))
        assert changes(old, new, name) == []


@since_0_2
def test_a_stored_run_predicts_what_it_did_from_json_and_from_its_file(upgrade):
    old = upgrade.history.predictions
    assert changes(old, team_work.predictions(upgrade.server.api, upgrade.history.team)) == []
    # A new run would answer these rows otherwise.
    for name in ("plain probabilities", "several probabilities"):
        answers = old[name]["json"]
        run = ok(upgrade.server.api.get(upgrade.history.team.runs[name]))
        likeliest = np.array(run["labels"])[np.argmax(answers["probabilities"], axis=1)]
        assert (likeliest != answers["labels"]).any()


@since_0_2
@pytest.mark.one_database
def test_the_release_s_own_reader_of_exports_predicts_what_the_release_did(release, upgrade):
    examples, reader = released_examples(release.version, "docs/serving.md", "python"), {}
    exec(next(block for block in examples if "def predict" in block), reader)
    for name, run in upgrade.history.team.runs.items():
        old = upgrade.history.predictions[name]
        model = ok(upgrade.server.api.get(f"{run}/export"))
        labels, scores = zip(*(reader["predict"](model, row) for row in old["rows"]), strict=True)
        assert list(labels) == old["json"]["labels"], name
        assert np.array(scores) == pytest.approx(np.array(old["json"]["scores"]), abs=1e-9), name
        for one, chances in zip(scores, old["json"].get("probabilities", ()), strict=False):
            assert reader["probabilities"](model, one) == pytest.approx(chances), name


@since_0_2
@pytest.mark.one_database
def test_an_onnx_export_predicts_what_the_release_did(upgrade):
    for name, (file, _) in team_work.RUNS.items():
        if file in ("rare", "overlapping"):
            old, run = upgrade.history.predictions[name], upgrade.history.team.runs[name]
            graph = upgrade.server.api.get(f"{run}/export", params={"format": "onnx"}).content
            outputs = ["labels", "probabilities"]
            labels, chances = ReferenceEvaluator(graph).run(
                outputs, {"features": np.array(old["rows"])}
            )
            assert [label or None for label in labels] == old["json"]["labels"], name
            assert chances == pytest.approx(np.array(old["json"]["probabilities"])), name


@since_0_2
def test_a_stored_run_finds_the_columns_and_labels_of_its_stored_dataset_as_it_did(upgrade):
    api, team = upgrade.server.api, upgrade.history.team
    for name in files.READ_OTHERWISE:
        path, dataset = team.runs[name], {"dataset_id": team.dataset_ids[name]}
        evaluation = ok(api.post(f"{path}/evaluate", json=dataset))
        assert evaluation["accuracy"] == ok(api.get(path))["training_accuracy"], name


@since_0_2
@pytest.mark.one_database
@pytest.mark.parametrize("name", files.COLUMNS_READ_OTHERWISE)
def test_a_stored_run_is_evaluated_on_a_new_upload_of_its_file_or_says_how(upgrade, name):
    """Its callers go on uploading files like the one that it trained on."""
    api, file = upgrade.server.api, files.COLUMNS_READ_OTHERWISE[name]
    run = ok(api.get(upgrade.history.team.runs[name]))

    def evaluate(**options):
        dataset = {"dataset_id": api.upload(file, **options)["id"]}
        return api.post(f"/v1/runs/{run['id']}/evaluate", json=dataset)

    if (response := evaluate()).is_error:
        problem(response, 422, "`keep`")
        response = evaluate(keep=",".join(file.decode().partition("\n")[0].split(",")[1:-1]))
    assert ok(response)["accuracy"] == run["training_accuracy"]


@since_0_2
@pytest.mark.parametrize(
    ("how", "name"),
    [("killed", name) for name in (*team_jobs.HALF_WAY, "evaluation")]
    + [("queued", name) for name in team_jobs.QUEUED if name != team_jobs.SOLVED],
)
def test_a_pending_job_ends_with_the_figures_that_a_new_one_gets(upgrade, how, name):
    """A release may correct splits and figures, and then no job may mix the two ways."""
    server, one = upgrade.server, upgrade.history.pending_jobs[how, name]
    outcome = team_jobs.outcome(server, one.path, one.stopped)
    assert outcome["status"] == "succeeded"
    if one.twin:
        assert changes(questions.without_figures(one.twin), outcome) == []
    again = team_jobs.ask_again(server.api, upgrade.history.team, how, name, one.path)
    outcome.pop("params", None)
    assert changes(outcome, team_jobs.outcome(server, again, one.stopped)) == []


@since_0_2
def test_a_pending_sweep_takes_the_solver_and_ends_within_the_gap_of_a_new_one(upgrade):
    api, name = upgrade.server.api, team_jobs.SOLVED
    path = upgrade.history.pending_jobs["queued", name].path
    old = work.ended(api, path)
    new = work.ended(api, team_jobs.ask_again(api, upgrade.history.team, "queued", name, path))
    one, other = (ok(api.get(f"/v1/runs/{sweep['best_run_id']}")) for sweep in (old, new))
    assert one["params"]["solver"] == other["params"]["solver"] == "newton"
    assert one["params"]["cost"] == other["params"]["cost"]
    first, second = (run["classifiers"][0]["objective"] for run in (one, other))
    assert first["dual"] <= second["primal"]
    assert second["dual"] <= first["primal"]
    assert one["validation"]["log_loss"] == pytest.approx(other["validation"]["log_loss"], 0.01)


@since_0_2
@pytest.mark.parametrize("how", ["killed", "queued"])
def test_a_pending_batch_is_learned_as_the_release_would_have_learned_it(upgrade, how):
    one = upgrade.history.pending_jobs[how, "feedback"]
    assert (one.twin["outcome"], one.twin["version"]) == ("published", 2)
    twin, outcome = dict(one.twin), team_jobs.outcome(upgrade.server, one.path)
    if how == "queued":  # A soft margin, whose optimum a solver now finds.
        (old,), (new,) = twin.pop("classifiers"), outcome["classifiers"]
        assert (new["positive_label"], new["stop_reason"]) == (old["positive_label"], "tolerance")
        assert old["objective"]["dual"] <= new["objective"]["primal"]
        assert new["objective"]["dual"] <= old["objective"]["primal"]
    assert changes(twin, outcome) == []


@since_0_2
def test_a_sweep_whose_winner_was_in_training_keeps_that_winner(upgrade):
    one = upgrade.history.pending_jobs["killed", "winner"]
    assert one.twin["status"] == "succeeded"
    outcome = team_jobs.outcome(upgrade.server, one.path)
    assert changes(one.twin | {"validation": {"n_rows": 2000}}, outcome) == []


@since_0_2
def test_a_half_done_audit_goes_on_from_what_it_had_proved(upgrade):
    api, old = upgrade.server.api, upgrade.history.pending_jobs["terminated", "audit"].stopped
    new = work.ended(api, f"/v1/audits/{old['id']}")
    assert new["status"] == "succeeded"
    before, after = (one["classifiers"][0]["fewest_rows"] for one in (old, new))
    assert 0 < before["at_least"] <= after["at_least"] <= after["at_most"] <= before["at_most"]
    suspects = ok(api.get(f"/v1/audits/{old['id']}/rows", params={"limit": 30}))["rows"]
    assert {one["row"] for one in suspects if one["suspicion"] > 0.5} >= set(files.FLIPPED)


@since_0_2
def test_a_stored_model_goes_on_learning_under_its_guard_and_loses_no_batch(upgrade):
    api, held = upgrade.server.api, upgrade.history.team.jobs["held"]

    def served_rows():
        run = api.run({"id": ok(api.get("/v1/models/payments"))["run_id"]})
        return ok(api.get(f"/v1/datasets/{run['dataset_id']}"))["n_rows"]

    before = served_rows()
    assert api.teach("payments", *team_work.poison())["outcome"] == "held"
    batch = api.teach("payments", *team_work.corrections(12))
    assert (batch["outcome"], batch["version"]) == ("published", 3)
    assert served_rows() == before + batch["n_rows"]
    assert api.post(f"/v1/feedback/{held['id']}/publish").is_success
    assert api.learned(held)["outcome"] == "published"
    assert served_rows() == before + batch["n_rows"] + held["n_rows"]


@since_0_2
def test_a_stored_model_that_had_no_guard_is_guarded(upgrade):
    api = upgrade.server.api
    assert api.teach("quick", *team_work.poison())["outcome"] == "held"
    assert api.teach("quick", *team_work.corrections(13))["outcome"] == "published"
