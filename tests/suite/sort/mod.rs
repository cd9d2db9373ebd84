//! The streaming calls that sort, check and join.

mod fit;
mod joined;
mod limits;
mod malformed;
mod places;
mod properties;
mod scanners;
mod set_aside;
mod shapes;
mod streams;
mod xml_rules;
