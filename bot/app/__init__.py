"""The program around the commands: its arguments, settings, log, health and wiring."""
