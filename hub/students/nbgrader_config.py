import sys
from pathlib import Path

c = get_config()
c.Exchange.root = str(Path(sys.prefix).parent / "exchange")
c.CourseDirectory.course_id = "statlabs"
c.ExecutePreprocessor.timeout = 120  # seconds that a cell may take in Validate
