use std::collections::BTreeSet;

use tokio::sync::watch;

use crate::stream::StreamName;

/// Which reader has which stream. Dropping it stops the readers.
pub(super) struct Roster {
    readers: Vec<watch::Sender<Vec<StreamName>>>,
}

impl Roster {
    pub(super) fn new(readers: Vec<watch::Sender<Vec<StreamName>>>) -> Self {
        Self { readers }
    }

    /// Makes `streams` the caster's. Those that stay keep their reader, and each new one goes to
    /// the reader with the fewest.
    pub(super) fn set(&self, caster: &str, streams: impl Iterator<Item = StreamName>) {
        let mut new: BTreeSet<_> = streams.collect();
        let mut lists: Vec<_> = self.readers.iter().map(|reader| reader.borrow().clone()).collect();
        for list in &mut lists {
            list.retain(|name| name.caster != caster || new.remove(name));
        }
        for name in new {
            lists.iter_mut().min_by_key(|list| list.len()).expect("there is a reader").push(name);
        }
        for (reader, list) in self.readers.iter().zip(lists) {
            reader.send_if_modified(|known| std::mem::replace(known, list) != *known);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn streams_are_spread_evenly_and_stay_where_they_are() {
        let roster = Roster::new((0..3).map(|_| watch::Sender::new(Vec::new())).collect());
        let set = |caster, mountpoints: &str| {
            roster.set(
                caster,
                mountpoints.split(' ').map(|mountpoint| StreamName::new(caster, mountpoint)),
            );
            let of = |reader: &watch::Sender<Vec<StreamName>>| {
                reader.borrow().iter().map(|name| name.mountpoint.clone()).collect()
            };
            roster.readers.iter().map(of).collect::<Vec<String>>()
        };
        assert_eq!(set("one", "a b c d"), ["ad", "b", "c"]);
        assert_eq!(set("two", "x y z"), ["adz", "bx", "cy"]);
        assert_eq!(set("one", "a c d e"), ["adz", "xe", "cy"]);
    }
}
