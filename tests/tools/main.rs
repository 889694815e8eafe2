//! `rtkmon decode`, `rtkmon sourcetable` and `rtkmon simulate`, run as users run them.

mod dates;
mod decode;
mod live;
mod made;
mod peers;
mod simulate;
mod sourcetable;
mod support;
