"""Lets processes take turns. The system frees the lock of one that dies."""

lazy from filelock import BaseFileLock, FileLock


def lock_beside(path: object, *, patience: float) -> BaseFileLock:
    """Taking it raises TimeoutError after `patience` seconds."""
    return FileLock(f"{path}.lock", timeout=patience, mode=0o600)
