"""Seeded inputs, each with the bytes that sorting it must give. Nothing here calls nestsort."""
