"""From files and bytes to pixels."""
