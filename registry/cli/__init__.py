"""The command line: commands, options, settings files, terminal output and the demo."""
