//! The dataset, inspection and the examples.

mod dataset;
mod dataset_properties;
mod examples;
mod inspect;
mod values;
