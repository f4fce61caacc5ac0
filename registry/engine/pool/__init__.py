"""The CPU processes that parse pages and analyse sites. Each is capped in time and memory, and is replaced alone."""

from registry.engine.pool.models import ModelProcess
from registry.engine.pool.workers import Workers

__all__ = ["ModelProcess", "Workers"]
