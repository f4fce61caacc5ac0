"""Run a night: the scheduler, the pipeline, the process pool and the distributed transport."""
