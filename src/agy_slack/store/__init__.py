"""What is kept on disk: the disposable cache and the durable state. Neither holds message text."""
