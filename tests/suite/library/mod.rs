//! The dataset, inspection and the examples.

mod dataset;
mod dataset_properties;
mod examples;
mod inspect;
mod key_values;
mod typed_keys;
mod values;
