//! The streaming calls that sort, check and join.

mod combined;
#[cfg(all(unix, feature = "cli"))]
mod derived_fields;
mod every_object;
mod fit;
mod joined;
mod limits;
#[cfg(all(unix, feature = "cli"))]
mod lists;
mod malformed;
#[cfg(target_os = "linux")]
mod mapped_files;
mod merging;
mod places;
mod properties;
mod scanners;
mod set_aside;
mod shapes;
mod streams;
mod xml_rules;
