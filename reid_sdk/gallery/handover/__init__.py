"""Results in forms that can be passed on: a clip and a report."""
