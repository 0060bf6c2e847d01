"""All that changes a gallery: indexing, refreshing and erasing."""
