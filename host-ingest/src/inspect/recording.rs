//! From the bytes of a file or a pipe to dated messages, in bounded memory.

use std::fs::File;
use std::io;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use rtkmon_core::ntrip::Sniffer;
use rtkmon_core::rtcm::{DecodeError, Frame, Framer, Message};
use rtkmon_core::time::{LeapSeconds, Timestamp};

use super::Counts;
use super::dating::{self, Steps, Survey};
use super::input::{Input, PIECE_LEN};
use crate::clock;

/// How far to look for the date: over two hours of MSM7.
const LOOK_AHEAD_LEN: usize = 16 << 20;
/// How long in all to wait for a pipe while looking, since it may be live.
const LOOK_AHEAD_WAIT: Duration = Duration::from_secs(2);
pub(super) const READ_WAIT: Duration = Duration::from_millis(100);
const NOON: Duration = Duration::from_secs(12 * 3600);

/// A frame, and what it holds.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub frame: Frame<'a>,
    pub message: &'a Result<Message, DecodeError>,
    /// The message's own epoch in UTC, if it has a valid one and the date is known.
    pub epoch: Option<Timestamp>,
    /// The last epoch up to here, or else the first, or when the frame arrived. `None` only in a
    /// recording without a date.
    pub time: Option<Timestamp>,
    /// When the frame arrived, which a recording does not tell.
    pub received: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Reading,
    /// A live source has had nothing to give for a tenth of a second.
    Waiting,
    Ended,
}

/// Reads a recording. Call [`read`](Self::read) until it has ended.
pub struct Recording {
    input: Input,
    framer: Framer,
    sniffer: Sniffer,
    wait_left: Duration,
    start: Option<Timestamp>,
    timeline: Timeline,
}

struct Timeline {
    leaps: LeapSeconds,
    steps: Steps,
    /// What epochs are resolved against.
    near: Option<Timestamp>,
    latest: Option<Timestamp>,
    counts: Counts,
}

impl Recording {
    /// Looks ahead for the date. `date` serves where the messages give none: it is the UTC day of
    /// the first epoch, and may be three days off unless there is only GLONASS.
    pub fn new(file: File, date: Option<Date>, leaps: LeapSeconds) -> io::Result<Self> {
        let (steps, counts) = Default::default();
        let mut recording = Self {
            input: Input::new(file),
            framer: Framer::new(),
            sniffer: Sniffer::default(),
            wait_left: LOOK_AHEAD_WAIT,
            start: None,
            timeline: Timeline { leaps: leaps.clone(), steps, near: None, latest: None, counts },
        };
        // The time that a pipe's writer takes to start is not counted.
        while !recording.input.fill(LOOK_AHEAD_WAIT)? && !recording.input.has_ended {}
        let mut survey = Survey::new(&leaps, true);
        recording.look_ahead(&mut survey)?;
        let given = date.and_then(clock::start_of).map(|day| survey.start_near(day + NOON));
        recording.start = survey.start().or(given);
        (recording.timeline.near, recording.timeline.latest) = (recording.start, recording.start);
        Ok(recording)
    }

    /// The first epoch in UTC. If this succeeds, every entry has a time.
    pub fn start(&self) -> anyhow::Result<Timestamp> {
        if self.start.is_none() && rtkmon_core::rtcm::frames(self.input.ahead()).next().is_none() {
            let mut sniffer = self.sniffer.clone();
            sniffer.handle_input(self.input.ahead());
            self.check_sniffed(&sniffer)?;
        }
        self.start.context(
            "no message gives the date (1013, 1029, or a Galileo or BeiDou ephemeris); \
             name the day of the first epoch with --date YYYY-MM-DD",
        )
    }

    /// Says so if the recording does not start on the day that was `given`.
    pub fn date_remark(&self, given: Option<Date>) -> Option<String> {
        let (day, given) = (TimeZone::UTC.to_datetime(clock::calendar(self.start?)).date(), given?);
        (day != given)
            .then(|| format!("By its messages, the recording starts on {day}, not on {given}."))
    }

    /// Calls `visit` for each frame of the next piece, and stops at its first error.
    pub fn read<E: From<io::Error>>(
        &mut self,
        mut visit: impl FnMut(Entry) -> Result<(), E>,
    ) -> Result<Progress, E> {
        if self.input.ahead().is_empty() && !self.input.fill(READ_WAIT)? && !self.input.has_ended {
            return Ok(Progress::Waiting);
        }
        let (is_last, piece_end) =
            (self.input.ahead().is_empty(), self.bytes_read() + PIECE_LEN as u64);
        while self.bytes_read() < piece_end {
            let ahead = self.input.ahead();
            let mut rest = ahead;
            let received = match is_last {
                false => self.framer.handle_input(&mut rest, Timestamp::default()),
                true => self.framer.handle_end(),
            };
            let taken = ahead.len() - rest.len();
            let Some(frame) = received.map(|received| received.frame) else {
                if self.timeline.counts.frames() == 0 {
                    self.sniffer.handle_input(ahead);
                }
                self.input.used += taken;
                return Ok(if is_last { Progress::Ended } else { Progress::Reading });
            };
            let message = Message::decode(frame);
            let epoch = message.as_ref().ok().and_then(Message::epoch);
            if epoch.is_some_and(|epoch| self.timeline.steps.jumps(epoch)) {
                let kept = frame.as_bytes().to_vec();
                self.input.used += taken;
                self.date_new_run(&message)?;
                let frame = Frame::new_checked(&kept).expect("it was a frame");
                visit(self.timeline.enter(frame, &message))?;
            } else {
                let outcome = visit(self.timeline.enter(frame, &message));
                self.input.used += taken;
                outcome?;
            }
        }
        Ok(Progress::Reading)
    }

    /// For a progress bar.
    pub fn bytes_read(&self) -> u64 {
        self.input.position()
    }

    /// What has been read so far, or an error if none of it was RTCM 3.
    pub fn counts(&self) -> anyhow::Result<Counts> {
        self.check_sniffed(&self.sniffer)?;
        let (mut counts, framed) = (self.timeline.counts.clone(), self.framer.counts());
        (counts.crc_failures, counts.skipped_bytes) = (framed.crc_failures, framed.skipped_bytes);
        Ok(counts)
    }

    fn check_sniffed(&self, sniffer: &Sniffer) -> anyhow::Result<()> {
        match (self.timeline.counts.frames(), sniffer.seen()) {
            (0, 0) => bail!("not RTCM 3: it is empty"),
            (0, _) => bail!("not RTCM 3: {}", sniffer.verdict()),
            _ => Ok(()),
        }
    }

    fn date_new_run(&mut self, first: &Result<Message, DecodeError>) -> io::Result<()> {
        self.timeline.counts.time_jumps += 1;
        if self.start.is_some() {
            let leaps = self.timeline.leaps.clone();
            let mut survey = Survey::new(&leaps, false);
            first.iter().for_each(|message| survey.handle_message(message));
            self.look_ahead(&mut survey)?;
            self.timeline.near = survey.start().or(self.timeline.near);
        }
        Ok(())
    }

    fn look_ahead(&mut self, survey: &mut Survey) -> io::Result<()> {
        let (mut framer, mut seen) = (self.framer.clone(), 0);
        loop {
            let mut rest = &self.input.ahead()[seen..];
            seen += rest.len();
            while let Some(received) = framer.handle_input(&mut rest, Timestamp::default()) {
                Message::decode(received.frame).iter().for_each(|each| survey.handle_message(each));
                if survey.is_over() {
                    return Ok(());
                }
            }
            if seen >= LOOK_AHEAD_LEN {
                return Ok(());
            }
            let waited_from = Instant::now();
            let has_more = self.input.fill(self.wait_left)?;
            self.wait_left = self.wait_left.saturating_sub(waited_from.elapsed());
            if !has_more {
                return Ok(());
            }
        }
    }
}

impl Timeline {
    fn enter<'a>(
        &mut self,
        frame: Frame<'a>,
        message: &'a Result<Message, DecodeError>,
    ) -> Entry<'a> {
        let sent = message.as_ref().ok().and_then(Message::epoch);
        let epoch = sent.zip(self.near).and_then(|(sent, near)| {
            let utc = sent.resolve(near, &self.leaps)?;
            // One system's broken clock must not carry off the others' date.
            if self.steps.leads(sent) || dating::are_close(utc, near) {
                self.near = Some(utc);
            }
            Some(utc)
        });
        self.latest = epoch.or(self.latest);
        let entry = Entry { frame, message, epoch, time: self.latest, received: None };
        self.counts.add(entry);
        entry
    }
}
