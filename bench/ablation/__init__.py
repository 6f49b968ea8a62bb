"""What each part of recognition adds, and what the parts that were left out would."""
