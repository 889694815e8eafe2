//! The status line and headers of a reply. Casters' replies are not HTTP, so no HTTP parser
//! will do.

use heapless::{String, Vec};

use super::words::Words;
use super::{Failure, sourcetable};

/// The most bytes that a reply's status line and headers may take.
pub const MAX_HEAD_LEN: usize = 8192;

/// The rest of a longer line is passed over.
const KEPT_LINE_LEN: usize = 512;

/// What a reply's status line and headers say.
#[derive(Clone, Debug, Default)]
pub struct Head {
    pub(super) refusal: Option<Failure>,
    pub(super) chunked: bool,
    pub(super) content_length: Option<usize>,
    sourcetable: bool,
    location: String<KEPT_LINE_LEN>,
    charset: String<24>,
}

impl Head {
    /// Whether the body is announced as a sourcetable.
    pub fn is_sourcetable(&self) -> bool {
        self.sourcetable
    }

    /// Where a redirect leads. Empty if the reply names no place, or one longer than 500 bytes.
    pub fn location(&self) -> &str {
        &self.location
    }

    /// The body's declared character set, or empty.
    pub fn charset(&self) -> &str {
        &self.charset
    }

    fn read_header(&mut self, name: &str, value: &str) {
        if name.eq_ignore_ascii_case("transfer-encoding") {
            self.chunked = contains_ignoring_case(value.as_bytes(), "chunked");
        } else if name.eq_ignore_ascii_case("content-length") {
            self.content_length = value.parse().ok();
        } else if name.eq_ignore_ascii_case("location") {
            self.location = value.try_into().unwrap_or_default();
        } else if name.eq_ignore_ascii_case("content-type") {
            self.sourcetable |= starts_with_ignoring_case(value.as_bytes(), "gnss/sourcetable");
            let charset = value.split_once("charset=").map_or("", |(_, label)| label);
            self.charset = charset.trim_matches(['"', ';']).try_into().unwrap_or_default();
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    StatusLine,
    /// A blank line ends them.
    Headers,
    /// After `ICY` or `SOURCETABLE`, headers and the blank line may each be missing.
    OptionalHeaders,
    Done,
}

#[derive(Clone, Debug, Default)]
pub(super) struct HeadParser {
    pub(super) head: Head,
    pub(super) words: Words,
    stage: Stage,
    line: Vec<u8, KEPT_LINE_LEN>,
    len: usize,
}

impl HeadParser {
    /// Whether the verdict is known. After `ICY 200 OK` it is, though headers may yet follow.
    pub(super) fn has_verdict(&self) -> bool {
        matches!(self.stage, Stage::OptionalHeaders | Stage::Done)
    }

    pub(super) fn is_done(&self) -> bool {
        self.stage == Stage::Done
    }

    /// Takes the head from the front of `input`, and stops where the body starts.
    pub(super) fn handle_input(&mut self, input: &mut &[u8]) -> Result<(), Failure> {
        while self.stage != Stage::Done {
            let Some((&byte, rest)) = input.split_first() else { break };
            let is_text = byte.is_ascii_graphic() || byte.is_ascii_whitespace();
            let starts_body = !is_text || (self.line.is_empty() && byte.is_ascii_punctuation());
            match self.stage {
                Stage::StatusLine if !is_text && self.line.len() < "ICY 200".len() => {
                    return Err(Failure::NotNtrip);
                }
                Stage::OptionalHeaders if starts_body && !self.head.sourcetable => {
                    self.stage = Stage::Done;
                    break;
                }
                _ => {}
            }
            *input = rest;
            self.len += 1;
            if self.len > MAX_HEAD_LEN {
                return Err(self.head.refusal.unwrap_or(Failure::HeadTooLong));
            }
            if byte == b'\n' {
                self.end_line()?;
            } else if self.line.push(byte).is_ok() && self.overrun().is_some() {
                self.stage = Stage::Done;
                return Ok(());
            }
        }
        Ok(())
    }

    /// The start of the body, where it followed the headers with no blank line.
    pub(super) fn overrun(&self) -> Option<&'static [u8]> {
        let starts = ["STR;", "CAS;", "NET;", sourcetable::END].map(str::as_bytes);
        starts.into_iter().find(|&start| self.stage != Stage::StatusLine && self.line == start)
    }

    /// The verdict on a reply that stops inside its head.
    pub(super) fn handle_end(&mut self) -> Failure {
        if self.stage == Stage::StatusLine
            && let Err(failure) = self.end_line()
        {
            return failure;
        }
        self.head.refusal.unwrap_or(Failure::NoReply)
    }

    fn end_line(&mut self) -> Result<(), Failure> {
        let whole = !self.line.is_full();
        let line = core::mem::take(&mut self.line);
        let line = line.trim_ascii();
        if self.stage == Stage::StatusLine {
            return if line.is_empty() { Ok(()) } else { self.read_status(line) };
        }
        let header = str::from_utf8(line).ok().and_then(|text| text.split_once(':'));
        if let Some((name, value)) = header.filter(|_| whole) {
            self.head.read_header(name.trim_end(), value.trim_start());
        }
        let stream_began = self.stage == Stage::OptionalHeaders && !line.contains(&b':');
        if line.is_empty() || stream_began {
            self.stage = Stage::Done;
        }
        Ok(())
    }

    fn read_status(&mut self, line: &[u8]) -> Result<(), Failure> {
        self.words.extend(line);
        self.words.extend(b" ");
        let starts_with = |prefix| starts_with_ignoring_case(line, prefix);
        let code = line.split(|&byte| byte == b' ').filter(|word| !word.is_empty()).nth(1);
        let code = code.and_then(|code| str::from_utf8(code).ok()?.parse().ok());
        self.head.sourcetable = starts_with("SOURCETABLE");
        (self.stage, self.head.refusal) = match code {
            _ if contains_ignoring_case(line, "sandbox") => (Stage::Done, Some(Failure::Banned)),
            _ if starts_with("ERROR") => (Stage::Done, Some(refusal_in_words(line))),
            _ if line == b"OK" => (Stage::OptionalHeaders, None),
            Some(code) if starts_with("HTTP/") => (Stage::Headers, refusal_by_code(code)),
            Some(code) if starts_with("ICY") || self.head.sourcetable => {
                (Stage::OptionalHeaders, refusal_by_code(code))
            }
            _ => return Err(Failure::NotNtrip),
        };
        Ok(())
    }
}

fn refusal_by_code(code: u16) -> Option<Failure> {
    Some(match code {
        200..=299 => return None,
        301..=303 | 307 | 308 => Failure::Redirected,
        401 | 407 => Failure::Unauthorized,
        403 => Failure::Forbidden,
        404 | 410 => Failure::UnknownMountpoint,
        409 => Failure::MountpointTaken,
        429 => Failure::Banned,
        500..=599 => Failure::Unavailable,
        _ => Failure::Rejected,
    })
}

fn refusal_in_words(line: &[u8]) -> Failure {
    let phrases = [
        ("password", Failure::Unauthorized),
        ("taken", Failure::MountpointTaken),
        ("mount", Failure::UnknownMountpoint),
        ("too many", Failure::Unavailable),
    ];
    let known = phrases.iter().find(|(phrase, _)| contains_ignoring_case(line, phrase));
    known.map_or(Failure::Rejected, |&(_, failure)| failure)
}

pub(super) fn starts_with_ignoring_case(text: &[u8], prefix: &str) -> bool {
    text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}

fn contains_ignoring_case(text: &[u8], phrase: &str) -> bool {
    text.windows(phrase.len()).any(|window| window.eq_ignore_ascii_case(phrase.as_bytes()))
}
