//! What the fuzz targets and the seeder share.

#[path = "../../tests/common/mod.rs"]
mod common;
pub mod message;
pub mod payload;
pub mod stream;
