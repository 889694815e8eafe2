use std::fs;
use std::time::Duration;

use rtkmon_core::time::Timestamp;
use tempfile::TempDir;

use super::*;
use crate::stream::StreamName;

fn folder() -> (TempDir, Folder) {
    let data = TempDir::new().unwrap();
    let folder = Folder::claim(data.path()).unwrap().0;
    (data, folder)
}

fn start(folder: &Folder, writer: Writer, segment_bytes: usize) -> Journal {
    Journal::start(folder.clone(), writer, segment_bytes, Duration::ZERO)
}

/// Frames of 100 bytes, whose times count up.
fn fill(journal: &Journal, frames: i64) {
    let stream = journal.appender().declare(&StreamName::new("caster", "BASE"));
    for n in 0..frames {
        let entry = Entry::Frame { stream, bytes: &[0xA7; 100] };
        journal.appender().append(&Record { at: Timestamp::from_micros(n), entry });
    }
}

/// The frames' times, and the number of damaged bytes.
fn read(folder: &Folder) -> (Vec<i64>, u64) {
    let (mut times, mut damaged) = (Vec::new(), 0);
    for name in folder.segments().unwrap() {
        for item in Segment::open(folder, name).unwrap().unwrap().extent_from(0).unwrap().records()
        {
            match item {
                Item::Record(Record { at, entry: Entry::Frame { .. } }) => {
                    times.push(at.as_micros())
                }
                Item::Record(_) => {}
                Item::Damaged(bytes) => damaged += bytes.end - bytes.start,
            }
        }
    }
    (times, damaged)
}

#[test]
fn records_come_back_in_order_and_each_segment_names_its_streams() {
    let (_data, folder) = folder();
    fill(&start(&folder, Writer::Reader(0), 10_000), 1000);
    assert_eq!(read(&folder), ((0..1000).collect(), 0));
    let names = folder.segments().unwrap();
    assert_eq!(names.len(), 12);
    for name in names {
        let extent = Segment::open(&folder, name).unwrap().unwrap().extent_from(0).unwrap();
        let Some(Item::Record(first)) = extent.records().next() else { panic!() };
        assert_eq!(first.entry, Entry::Stream { stream: 0, caster: "caster", mountpoint: "BASE" });
    }
}

#[test]
fn a_flipped_bit_costs_one_record() {
    let (_data, folder) = folder();
    fill(&start(&folder, Writer::Reader(0), usize::MAX), 20);
    let path = folder.path_of(&folder.segments().unwrap()[0]);
    let whole = fs::read(&path).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let mut bytes = whole.clone();
        bytes[random.usize(100..whole.len())] ^= 1 << random.u8(..8);
        fs::write(&path, bytes).unwrap();
        let (times, damaged) = read(&folder);
        assert_eq!((times.len(), damaged), (19, 112));
    }
}

#[test]
fn a_cut_record_is_awaited_while_its_writer_lives_and_damaged_afterwards() {
    let (_data, folder) = folder();
    fill(&start(&folder, Writer::Reader(0), usize::MAX), 3);
    let file = fs::File::options()
        .write(true)
        .open(folder.path_of(&folder.segments().unwrap()[0]))
        .unwrap();
    file.set_len(file.metadata().unwrap().len() - 12).unwrap();
    file.lock().unwrap();
    assert_eq!(read(&folder), (vec![0, 1], 0));
    drop(file);
    assert_eq!(read(&folder), (vec![0, 1], 100));
}

#[test]
fn a_folder_serves_one_service_and_only_its_own_format() {
    let data = TempDir::new().unwrap();
    let (folder, lock) = Folder::claim(data.path()).unwrap();
    assert!(
        Folder::claim(data.path()).unwrap_err().to_string().contains("another rtkmon is using")
    );
    drop(lock);
    fs::write(folder.path().join("format"), "2\n").unwrap();
    assert!(Folder::claim(data.path()).unwrap_err().to_string().contains("has format \"2\""));
}

/// Applies `bound` to ten segments, of which the first two are loaded. Returns the numbers of
/// those that are left, and of those that were reported lost.
fn enforce(bound: Bound) -> (Vec<u32>, Vec<u32>) {
    let (_data, folder) = folder();
    fill(&start(&folder, Writer::Reader(0), 10_000), 850);
    let names = folder.segments().unwrap();
    names[..2].iter().for_each(|name| folder.set_loaded(name, true).unwrap());
    let (_other_data, event_folder) = self::folder();
    bound
        .enforce(&folder, start(&event_folder, Writer::Supervisor, usize::MAX).appender())
        .unwrap();
    let mut lost = Vec::new();
    for name in event_folder.segments().unwrap() {
        for item in
            Segment::open(&event_folder, name).unwrap().unwrap().extent_from(0).unwrap().records()
        {
            let Item::Record(Record { entry: Entry::Evicted { segment, .. }, .. }) = item else {
                panic!()
            };
            lost.push(segment.number);
        }
    }
    (folder.segments().unwrap().iter().map(|name| name.number).collect(), lost)
}

#[test]
fn the_oldest_segments_go_only_as_far_as_the_bound_requires() {
    let bound = Bound { journal_bytes: 100_000, reserve_bytes: 0, has_database: true };
    assert_eq!(enforce(bound), ((0..10).collect(), vec![]));
    assert_eq!(enforce(Bound { journal_bytes: 60_000, ..bound }), ((4..10).collect(), vec![2, 3]));
    assert_eq!(
        enforce(Bound { journal_bytes: 60_000, has_database: false, ..bound }),
        ((4..10).collect(), vec![])
    );
}

#[test]
fn a_disk_short_of_its_reserve_keeps_only_a_small_backlog() {
    let bound = Bound { journal_bytes: u64::MAX, reserve_bytes: u64::MAX, has_database: true };
    assert_eq!(enforce(bound), ((2..10).collect(), vec![]));
    assert_eq!(enforce(Bound { has_database: false, ..bound }), (vec![], vec![]));
}
