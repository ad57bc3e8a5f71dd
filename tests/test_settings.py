import re
from dataclasses import fields

import pytest

from novikoff.errors import SetupError
from novikoff.limits import Limits
from novikoff.settings import Settings
from tests.support.client import ROOT


def test_every_setting_and_limit_is_documented_and_no_other():
    names = {f"NOVIKOFF_{one.name.upper()}" for one in fields(Settings) if one.name != "limits"}
    names |= {f"NOVIKOFF_MAX_{one.name.upper()}" for one in fields(Limits)}
    page = (ROOT / "docs/reference/settings.md").read_text()
    assert set(re.findall(r"^\| `(NOVIKOFF_\w+)`", page, re.MULTILINE)) == names


@pytest.mark.parametrize("limit", [one.name for one in fields(Limits)])
def test_every_limit_can_be_set(limit):
    limits = Settings.from_environment({f"NOVIKOFF_MAX_{limit.upper()}": "7"}).limits
    assert limits == Limits(**{limit: 7})


@pytest.mark.parametrize(
    ("variable", "text"),
    [
        ("NOVIKOFF_API_KEYS", ", ,"),
        ("NOVIKOFF_OPEN_ACCESS", "perhaps"),
        ("NOVIKOFF_LOG_FORMAT", "xml"),
        ("NOVIKOFF_MAX_BODY_BYTES", "512MB"),
        ("NOVIKOFF_MAX_HELD_REQUESTS", "0"),
    ],
)
def test_a_bad_value_is_refused_by_name(variable, text):
    with pytest.raises(SetupError, match=variable):
        Settings.from_environment({variable: text})


def test_secrets_show_in_no_message():
    with pytest.raises(SetupError) as refusal:
        Settings.from_environment({"NOVIKOFF_API_KEYS": "secret with spaces"})
    settings = Settings(database_url="postgresql://me:secret@db/x", api_keys=("secret",))
    assert "secret" not in refusal.value.detail + repr(settings)
