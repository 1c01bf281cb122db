"""The course folder: its settings, keys, hand-ins and gradebook. Records are decoded here."""
