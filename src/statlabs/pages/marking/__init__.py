"""The marking page: what it is told, its script, and its files for TAs on their own laptops."""
