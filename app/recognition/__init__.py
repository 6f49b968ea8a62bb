"""Who is this? It knows no database: templates and shards in, answers out.

photo -> embed -> shortlist -> register -> decompose -> score -> pictures
crop  ----------> shortlist -------------> decompose -> score -> pictures
"""

from app.recognition.answer import Answer
from app.recognition.checks import Objections
from app.recognition.model import Method, Model
from app.recognition.pictures import Pictures
from app.recognition.probe import Probe
from app.recognition.recogniser import Recogniser
from app.recognition.shard import Shard, Training
from app.recognition.source import Person, Source
from app.recognition.template import is_same_photo
from app.recognition.types import MAX_PHOTOS_A_PERSON, SHARD_PHOTOS, Arrays, Member, Tuning

__all__ = [
    "MAX_PHOTOS_A_PERSON",
    "SHARD_PHOTOS",
    "Answer",
    "Arrays",
    "Member",
    "Method",
    "Model",
    "Objections",
    "Person",
    "Pictures",
    "Probe",
    "Recogniser",
    "Shard",
    "Source",
    "Training",
    "Tuning",
    "is_same_photo",
]
