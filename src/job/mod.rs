//! Job files and `--by` strings, checked into a plan.
