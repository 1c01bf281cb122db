# On the hub, the staff's group shares the course, and students hand in from their own accounts.
c.CourseDirectory.groupshared = True
c.Exchange.root = str(course.parent / "exchange")
c.ExchangeFactory.collect = "statlabs.plugin.CollectFromAccounts"
