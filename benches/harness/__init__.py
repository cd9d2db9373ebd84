"""Runs commands on generated files, measures them and checks what they wrote."""
