"""The streaq queue that delivers each visit to a fetch process, and delivers it again if that process is lost."""

import json
import logging
from functools import partial

from streaq import Worker

from registry.engine.distributed.connection import ANSWER_SECONDS

VISIT_TASK = "visit"  # Its one argument is the visit's number.
REDELIVERY_SECONDS = 5  # After a process has stopped renewing a task.

# Their failures reach us as exceptions, and are told in one line.
for _library in ("streaq", "coredis"):
    logging.getLogger(_library).propagate = False
    logging.getLogger(_library).addHandler(logging.NullHandler())


def task_queue(url: str, name: str, concurrency: int = 1) -> Worker[None]:
    return Worker(
        url,
        redis_kwargs={"connect_timeout": ANSWER_SECONDS, "max_connections": 16, "decode_components": True},
        queue_name=name,
        concurrency=concurrency,
        prefetch=1,
        idle_timeout=REDELIVERY_SECONDS,
        serializer=partial(json.dumps, default=str),  # A failed task's result is an exception.
        deserializer=json.loads,
    )
