"""The channels of the `default` profile."""
