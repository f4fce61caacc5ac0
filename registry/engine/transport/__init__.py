"""What passes between the scheduler and the fetch processes, and how it travels on one machine."""
