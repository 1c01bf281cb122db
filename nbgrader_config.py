"""The course's settings. Both `statlabs` and `nbgrader` read this file."""

from pathlib import Path

c = get_config()
course = Path(__file__).resolve().parent

c.CourseDirectory.root = str(course)
c.CourseDirectory.course_id = "statlabs"

# "zh-TW" also releases each lab in Traditional Chinese, and puts that one in the exchange.
c.Statlabs.language = "en"

# Lateness. The penalty is a share of the lab's points for each day begun.
c.Statlabs.timezone = "UTC"  # such as "Asia/Taipei"
c.Statlabs.grace_minutes = 0
c.Statlabs.penalty_per_day = 0.0

# Limits on a submission; docs/hosting.md lists them all.
c.Statlabs.cell_seconds = 60
c.Statlabs.memory_mb = 2048

# Where code cannot be confined (macOS and Windows, outside the container), grading refuses.
# True lets it run students' code with all of your rights, and records that with each result.
c.Statlabs.allow_unconfined = False

# An exchange for this machine alone. docs/hosting.md sets one up for a class.
c.Exchange.root = str(course / "exchange")
c.Exchange.cache = str(course / "exchange" / ".cache")

# These route nbgrader's commands and Formgrader's buttons through statlabs. Leave them in.
c.GenerateAssignment.exporter_class = "statlabs.plugin.Release"
c.GenerateSolution.exporter_class = "statlabs.plugin.Solution"
c.Autograde.exporter_class = "statlabs.plugin.Grade"
c.GenerateFeedback.exporter_class = "statlabs.plugin.Feedback"
c.ExportApp.plugin_class = "statlabs.plugin.Export"
c.HTMLExporter.preprocessors = ["statlabs.plugin.MarkingAids"]
c.ExchangeFactory.release_assignment = "statlabs.plugin.ReleaseAssignment"
c.ExchangeFactory.release_feedback = "statlabs.plugin.ReleaseFeedback"
