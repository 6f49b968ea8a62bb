"""Logs as JSON lines on standard error. They hold ids, never names, images or secrets."""

import logging

import structlog
from structlog.processors import JSONRenderer, TimeStamper, add_log_level, format_exc_info
from structlog.stdlib import ProcessorFormatter
from structlog.typing import Processor


def configure_logs(level: str) -> None:
    stamped: list[Processor] = [add_log_level, TimeStamper("iso"), format_exc_info]
    structlog.configure(
        processors=[*stamped, ProcessorFormatter.wrap_for_formatter],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.stdlib.LoggerFactory(),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler()
    rendered: list[Processor] = [ProcessorFormatter.remove_processors_meta, JSONRenderer()]
    handler.setFormatter(ProcessorFormatter(foreign_pre_chain=stamped, processors=rendered))
    # Libraries speak only to warn: below that, httpx would log the addresses of locks.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("app").setLevel(level.upper())
