"""One Processing algorithm per module: declare, read, call, write. The provider finds them by itself."""
