"""Turns the labelled photos into pictures that a surveillance camera might have taken."""
