//! HTTP's chunked transfer coding. Chunks and frames are unrelated: this comes first.

use super::Failure;

/// The largest chunk accepted. Its data is passed on as it comes, so it costs no memory.
pub const MAX_CHUNK_LEN: usize = 64 << 20;

const MAX_SIZE_LINE_LEN: usize = 256;

#[derive(Clone, Copy, Debug)]
pub(super) enum Dechunker {
    /// Before or within a size line.
    Size {
        size: Option<usize>,
        in_extension: bool,
        line_len: usize,
    },
    Data {
        left: usize,
    },
    Ended,
}

impl Dechunker {
    pub(super) const START: Self = Self::Size { size: None, in_extension: false, line_len: 0 };

    /// The next run of data in `input`. `None` means that `input` is used up, or the body is over.
    pub(super) fn handle_input<'i>(
        &mut self,
        input: &mut &'i [u8],
    ) -> Result<Option<&'i [u8]>, Failure> {
        while let Some((&byte, rest)) = input.split_first() {
            match self {
                Self::Ended => break,
                Self::Data { left } => {
                    let (data, rest) = input.split_at(input.len().min(*left));
                    *input = rest;
                    *left -= data.len();
                    if *left == 0 {
                        *self = Self::START;
                    }
                    return Ok(Some(data));
                }
                Self::Size { size, in_extension, line_len } => {
                    *input = rest;
                    *line_len += 1;
                    match (byte, *size) {
                        _ if *line_len > MAX_SIZE_LINE_LEN => return Err(Failure::BadChunk),
                        (b'\n', Some(0)) => *self = Self::Ended,
                        (b'\n', Some(left)) => *self = Self::Data { left },
                        (b'\r' | b'\n' | b' ', None) => {}
                        (b'\r' | b';' | b' ' | b'\t', Some(_)) => *in_extension = true,
                        _ if *in_extension => {}
                        _ => *size = Some(append_digit(size.unwrap_or(0), byte)?),
                    }
                }
            }
        }
        Ok(None)
    }
}

fn append_digit(size: usize, digit: u8) -> Result<usize, Failure> {
    let digit = char::from(digit).to_digit(16).ok_or(Failure::BadChunk)?;
    Some(size * 16 + digit as usize).filter(|&size| size <= MAX_CHUNK_LEN).ok_or(Failure::BadChunk)
}
