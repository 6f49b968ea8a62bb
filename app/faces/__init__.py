"""Bytes in; an upright, detected, aligned and checked face out."""

from app.faces.alignment import CHIP
from app.faces.embedding import Embedder, load_embedder
from app.faces.face import Face
from app.faces.photo import MAX_PHOTO_BYTES, MAX_PIXELS
from app.faces.reader import FaceReader, Input
from app.faces.weights import Weights, WeightsStatus

__all__ = [
    "CHIP",
    "MAX_PHOTO_BYTES",
    "MAX_PIXELS",
    "Embedder",
    "Face",
    "FaceReader",
    "Input",
    "Weights",
    "WeightsStatus",
    "load_embedder",
]
