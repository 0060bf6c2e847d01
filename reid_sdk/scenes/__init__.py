"""From whole photos and video to crops of people."""
