"""The service: from an uploaded photo to an opened door."""
