"""The `c.Statlabs` section of nbgrader_config.py."""

from dataclasses import fields
from typing import Any
from zoneinfo import ZoneInfo

from traitlets import Bool, Float, Int, TraitError, Unicode, Union, validate
from traitlets.config import Config, Configurable

from ..model.errors import Refusal
from ..model.limits import Limits


def _number(default: float, least: float) -> Any:
    # A whole number stays one, so that stored results do not look stale.
    kinds = [Int(min=least), Float(min=least)]
    return Union(kinds, default_value=default, help=f"must be a number, {least} or more")


class Statlabs(Configurable):
    timezone = Unicode("UTC", help='must name a zone, such as "Asia/Taipei"')
    language = Unicode("en", help='must name a language, such as "zh-TW"')
    grace_minutes = _number(0, least=0)
    penalty_per_day = Float(0, min=0, max=1, help="is a share of the points: write 0.1 for 10%")
    allow_unconfined = Bool(False, help="must be True or False")
    cell_seconds = _number(Limits.cell_seconds, least=1)
    submission_seconds = _number(Limits.submission_seconds, least=1)
    memory_mb = _number(Limits.memory_mb, least=1)
    processes = _number(Limits.processes, least=1)
    disk_mb = _number(Limits.disk_mb, least=1)
    output_characters = _number(Limits.output_characters, least=1)
    notebook_mb = _number(Limits.notebook_mb, least=1)
    json_depth = _number(Limits.json_depth, least=1)

    @validate("timezone")
    def _known_zone(self, proposal: Any) -> str:
        try:
            return ZoneInfo(proposal.value).key
        except (KeyError, ValueError, OSError) as error:
            raise TraitError from error

    @property
    def limits(self) -> Limits:
        return Limits(**{limit.name: getattr(self, limit.name) for limit in fields(Limits)})


def read_settings(config: Config) -> Statlabs:
    """traitlets would only warn of a misspelt setting, and grade without it."""
    settings, known = Statlabs(), Statlabs.class_own_traits()
    for name, value in config.Statlabs.items():
        setting = f"nbgrader_config.py: c.Statlabs.{name}"
        if name not in known:
            raise Refusal(f"{setting} is not a setting. The settings are {', '.join(known)}.")
        try:
            setattr(settings, name, value)
        except TraitError:
            raise Refusal(f"{setting} {known[name].help}.") from None
    return settings
