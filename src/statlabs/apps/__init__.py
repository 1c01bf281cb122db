"""The ways in: the command line, the plugins for nbgrader, and the demo."""
