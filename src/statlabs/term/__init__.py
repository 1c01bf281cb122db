"""The work around grading: collecting, lateness, decisions and standings."""
