"""One module for each command. Each has a click object named `command`."""
