"""Gives what students read in another language. The English stays the one source."""
