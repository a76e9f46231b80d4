from tests.install.support import loopback, user

__all__ = ["loopback", "user"]
