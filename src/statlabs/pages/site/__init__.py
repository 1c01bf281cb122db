"""The public site: handouts with their worked examples run, and nothing that is secret."""
