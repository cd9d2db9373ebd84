//! Decoding, gzip and files that appear whole.
