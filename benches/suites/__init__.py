"""The cases that are measured, and the goals that they must meet."""
