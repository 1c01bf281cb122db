"""What people read. Codes and findings become sentences here, and no sooner."""
