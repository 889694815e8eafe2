use heapless::String;

/// What a caster said, as one line of printable ASCII without markup, fit for a log.
#[derive(Clone, Debug, Default)]
pub(super) struct Words {
    text: String<200>,
    in_tag: bool,
}

impl Words {
    pub(super) fn extend(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let shown = byte.is_ascii_graphic() && byte != b'<' && !self.in_tag;
            self.in_tag = byte == b'<' || (self.in_tag && byte != b'>');
            let starts_gap = !self.text.is_empty() && !self.text.ends_with(' ');
            let next = if shown { char::from(byte) } else { ' ' };
            if (shown || starts_gap) && self.text.push(next).is_err() {
                return;
            }
        }
    }

    pub(super) fn is_full(&self) -> bool {
        self.text.len() == self.text.capacity()
    }

    /// Stops short of any echo of the request's credentials.
    pub(super) fn as_str(&self) -> &str {
        let echoes = |&at: &usize| {
            let rest = &self.text.as_bytes()[at..];
            ["Basic ", "SOURCE "].iter().any(|scheme| rest.starts_with(scheme.as_bytes()))
        };
        self.text[..(0..self.text.len()).find(echoes).unwrap_or(self.text.len())].trim_end()
    }
}
