"""Starting a read before it is known to be needed."""

import asyncio
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")


@contextmanager
def ahead(reading: Coroutine[Any, Any, T]) -> Iterator[asyncio.Task[T]]:
    """It runs until the block ends. If nothing awaits it, its failure does not matter either."""
    task = asyncio.create_task(reading)
    task.add_done_callback(lambda done: done.cancelled() or done.exception())
    try:
        yield task
    finally:
        task.cancel()
