"""All that the author of a channel, parser or detector meets."""
