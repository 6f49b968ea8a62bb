"""What the work beside the doors costs at a large site."""
