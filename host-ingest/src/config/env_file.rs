//! The `.env` format, as python-dotenv and Docker Compose read it where they agree.
//!
//! They disagree on `$`, and the dotenv crates expand it, which corrupts passwords. Here only
//! `${NAME}` of a name that is set, or `${NAME:-default}`, is expanded.

use std::cell::Cell;
use std::collections::HashMap;

/// One statement of the file. It never holds text from a line that was not understood, since
/// that may be a password.
#[derive(Debug, PartialEq)]
pub(super) enum Statement {
    Assignment {
        name: String,
        value: String,
    },
    UnclosedQuote {
        name: String,
    },
    TextAfterQuote {
        name: String,
    },
    /// `first_word` is only for comparing with the names of settings.
    NoAssignment {
        first_word: String,
    },
}

/// The statements with their line numbers. `environment` serves `${NAME}`.
pub(super) fn parse(
    text: &str,
    environment: impl Fn(&str) -> Option<String>,
) -> Vec<(usize, Statement)> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (mut statements, mut assigned) = (Vec::new(), HashMap::<String, String>::new());
    let (mut rest, mut number) = (text.as_str(), 1);
    // References to references would double a value on each line.
    let room = Cell::new(super::MAX_FILE_LEN);
    while !rest.is_empty() {
        let lookup = |name: &str| {
            let outer = environment(name);
            let value = outer.as_ref().or(assigned.get(name))?;
            room.set(room.get().checked_sub(value.len())?);
            Some(value.clone())
        };
        let (statement, after) = statement(rest, lookup);
        if let Some(Statement::Assignment { name, value }) = &statement {
            assigned.insert(name.clone(), value.clone());
        }
        statements.extend(statement.map(|statement| (number, statement)));
        number += rest[..rest.len() - after.len()].matches('\n').count();
        rest = after;
    }
    statements
}

fn statement(text: &str, lookup: impl Fn(&str) -> Option<String>) -> (Option<Statement>, &str) {
    let (line, next_line) = split_line(text);
    let content = line.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    if content.is_empty() || content.starts_with('#') {
        return (None, next_line);
    }
    let content = match content.split_once(char::is_whitespace) {
        Some(("export", assignment)) => assignment.trim_start(),
        _ => content,
    };
    let name_len = content.find(|c: char| !(c.is_alphanumeric() || "_.-".contains(c)));
    let (name, after_name) = content.split_at(name_len.unwrap_or(content.len()));
    let name = name.to_uppercase();
    let Some(value) = after_name.trim_start().strip_prefix('=').filter(|_| !name.is_empty()) else {
        return (Some(Statement::NoAssignment { first_word: name }), next_line);
    };
    let Some(quote) = value.trim_start().chars().next().filter(|c| ['"', '\''].contains(c)) else {
        let comment = [" #", "\t#"].iter().filter_map(|mark| value.find(mark)).min();
        let value = expand(value[..comment.unwrap_or(value.len())].trim(), lookup);
        return (Some(Statement::Assignment { name, value }), next_line);
    };
    // A quoted value may go on over several lines.
    let Some((value, after)) = unquote(&text[line.len() - value.trim_start().len() + 1..], quote)
    else {
        return (Some(Statement::UnclosedQuote { name }), next_line);
    };
    let (trailer, after) = split_line(after);
    if !trailer.trim().is_empty() && !trailer.trim_start().starts_with('#') {
        return (Some(Statement::TextAfterQuote { name }), next_line);
    }
    let value = if quote == '"' { expand(&value, lookup) } else { value };
    (Some(Statement::Assignment { name, value }), after)
}

fn split_line(text: &str) -> (&str, &str) {
    text.split_once('\n').unwrap_or((text, ""))
}

/// The value up to the closing quote, and what follows that.
fn unquote(text: &str, quote: char) -> Option<(String, &str)> {
    let mut value = String::new();
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        if character == quote {
            return Some((value, characters.as_str()));
        }
        let escapes = character == '\\' && characters.as_str().starts_with([quote, '\\']);
        value.push(if escapes { characters.next()? } else { character });
    }
    None
}

fn expand(mut text: &str, lookup: impl Fn(&str) -> Option<String>) -> String {
    let mut expanded = String::new();
    while let Some((before, (reference, after))) =
        text.split_once("${").and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    {
        let value = match reference.split_once(":-") {
            Some((name, default)) => lookup(name).or_else(|| Some(default.to_owned())),
            None => lookup(reference),
        };
        expanded += before;
        expanded += &value.unwrap_or_else(|| format!("${{{reference}}}"));
        text = after;
    }
    expanded + text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value_of(text: &str) -> String {
        match parse(text, |name| (name == "SET").then(|| "outer".to_owned())).pop() {
            Some((_, Statement::Assignment { name, value })) if name == "A" => value,
            other => panic!("{text}: {other:?}"),
        }
    }

    #[test]
    fn values_mean_what_their_author_meant() {
        for (text, expected) in [
            ("A=plain\r\n", "plain"),
            ("  export a = spaced out  ", "spaced out"),
            ("A=p#ss$word@1$$", "p#ss$word@1$$"),
            ("A=#first", "#first"),
            ("A=value # comment", "value"),
            ("A= # comment", ""),
            ("A=it's", "it's"),
            (r#"A="a # \"b\" \\ \n" # comment"#, r#"a # "b" \ \n"#),
            ("A='${SET}'", "${SET}"),
            ("A=${SET}/${UNSET}/${UNSET:-else}/${", "outer/${UNSET}/else/${"),
            ("B=inner\rA=\"${B}\"", "inner"),
            ("A=\"one,\r\n two\"\r\n", "one,\n two"),
        ] {
            assert_eq!(value_of(text), expected, "{text}");
        }
    }

    #[test]
    fn faults_keep_their_line_and_cost_no_other() {
        let name = |name: &str| name.to_owned();
        assert_eq!(
            parse("My settings\nA='1\n2'\n\nB='x'y\nC=\"open\nD=4", |_| None),
            [
                (1, Statement::NoAssignment { first_word: name("MY") }),
                (2, Statement::Assignment { name: name("A"), value: name("1\n2") }),
                (5, Statement::TextAfterQuote { name: name("B") }),
                (6, Statement::UnclosedQuote { name: name("C") }),
                (7, Statement::Assignment { name: name("D"), value: name("4") }),
            ]
        );
    }
}
