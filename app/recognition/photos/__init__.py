"""Evidence from whole photos, whose geometry is ours and so fits the population prior."""

from app.recognition.photos.matcher import PhotoMatcher

__all__ = ["PhotoMatcher"]
