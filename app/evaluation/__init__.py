"""Measuring a server from outside: enrol a gallery, show it probes and strangers, count what happens."""

from app.evaluation.protocol import Protocol, Sample, read_protocol, split_people
from app.evaluation.summary import Rate, Summary, summarise
from app.evaluation.trial import Outcome, enroll_gallery, identify_all, run_protocol

__all__ = [
    "Outcome",
    "Protocol",
    "Rate",
    "Sample",
    "Summary",
    "enroll_gallery",
    "identify_all",
    "read_protocol",
    "run_protocol",
    "split_people",
    "summarise",
]
