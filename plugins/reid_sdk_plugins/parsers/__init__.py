"""Human parsers."""
