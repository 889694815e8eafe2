//! What the fuzz targets and the seeder share.

pub mod stream;
