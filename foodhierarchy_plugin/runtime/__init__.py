"""The worker process in which the native libraries run."""
