"""Profiles, and the registry that brings one to life."""
