//! Bits in and out, and the macro that turns one declaration of a layout into both directions.

mod layout;
mod reader;
mod text;
mod wire;
mod writer;

pub(super) use layout::{List, layout, pow2, round, scaled, valid};
pub(super) use reader::Reader;
pub use text::Text;
pub(super) use wire::{Fields, Integer, Wire};
pub use wire::{Opaque, SignMagnitude};
pub(super) use writer::Writer;
