//! Text from receivers and casters must stay text on a terminal.

/// Controls, and the marks that reverse the direction of writing.
pub(super) fn is_unsafe(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with each unsafe character spelt out as Rust would.
pub(super) fn plain(text: impl ToString) -> String {
    let mut shown = String::new();
    for character in text.to_string().chars() {
        if is_unsafe(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}
