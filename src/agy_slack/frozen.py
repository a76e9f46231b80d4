"""The decorator for records and steps."""

from dataclasses import dataclass
from typing import dataclass_transform


@dataclass_transform(frozen_default=True, kw_only_default=True, eq_default=False)
def frozen[T](cls: type[T]) -> type[T]:
    """Instances compare by identity, and their repr holds no message text. That also halves the time to import one."""
    cls.__doc__ = cls.__doc__ or cls.__name__  # Otherwise one is made from the signature, which is slow.
    return dataclass(frozen=True, kw_only=True, eq=False, repr=False)(cls)
