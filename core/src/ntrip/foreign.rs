use heapless::Vec;

/// What data without RTCM 3 frames seems to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Foreign {
    /// HTML, such as an error page or a captive portal.
    #[error("it is a web page")]
    WebPage,
    /// A caster's list of streams.
    #[error("it is a sourcetable")]
    Sourcetable,
    /// The older standard.
    #[error("it looks like RTCM 2")]
    Rtcm2,
    /// Text sentences from a receiver.
    #[error("it looks like NMEA")]
    Nmea,
    /// u-blox's binary protocol.
    #[error("it looks like UBX")]
    Ubx,
    /// A compressed file.
    #[error("it is compressed with gzip")]
    Gzip,
    /// Anything else.
    #[error("it holds no valid frame")]
    Unknown,
}

/// RTCM 2 sends six bits a byte, under the fixed bits 01. No text has this many letters in a row.
const RTCM_2_RUN: u8 = 80;

/// Guesses what some data is, piece by piece.
#[derive(Clone, Debug, Default)]
pub struct Sniffer {
    start: Vec<u8, 16>,
    six_bit_run: u8,
    seen: usize,
}

impl Sniffer {
    /// Takes the next piece.
    pub fn handle_input(&mut self, piece: &[u8]) {
        self.seen = self.seen.saturating_add(piece.len());
        let text = if self.start.is_empty() { piece.trim_ascii_start() } else { piece };
        self.start.extend(text.iter().copied().take(self.start.capacity() - self.start.len()));
        for byte in piece {
            if self.six_bit_run < RTCM_2_RUN {
                self.six_bit_run = if byte >> 6 == 1 { self.six_bit_run + 1 } else { 0 };
            }
        }
    }

    /// How many bytes were taken.
    pub fn seen(&self) -> usize {
        self.seen
    }

    /// The best guess so far.
    pub fn verdict(&self) -> Foreign {
        let starts_with = |prefixes: &[&str]| {
            prefixes
                .iter()
                .any(|prefix| super::head::starts_with_ignoring_case(&self.start, prefix))
        };
        if starts_with(&["<!doctype", "<html", "<head", "<body", "<?xml", "<!--"]) {
            Foreign::WebPage
        } else if starts_with(&["STR;", "CAS;", "NET;", "SOURCETABLE", "ENDSOURCETABLE"]) {
            Foreign::Sourcetable
        } else if self.six_bit_run == RTCM_2_RUN {
            Foreign::Rtcm2
        } else if starts_with(&["$G", "$P", "$B"]) {
            Foreign::Nmea
        } else if self.start.starts_with(&[0xB5, 0x62]) {
            Foreign::Ubx
        } else if self.start.starts_with(&[0x1F, 0x8B, 0x08]) {
            Foreign::Gzip
        } else {
            Foreign::Unknown
        }
    }
}
