"""What the algorithms share: the base class, parameters, and the job that reads, calls and writes."""
