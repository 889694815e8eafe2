/// "; did you mean …?", or nothing. A name with other digits is another station, not a slip.
pub(super) fn suggestion<T: AsRef<str>>(typed: &str, known: impl IntoIterator<Item = T>) -> String {
    let digits = |name: &str| name.chars().filter(char::is_ascii_digit).collect::<String>();
    let candidates = known
        .into_iter()
        .filter(|name| name.as_ref() != typed && digits(name.as_ref()) == digits(typed));
    let distance = |name: &T| {
        strsim::damerau_levenshtein(&name.as_ref().to_uppercase(), &typed.to_uppercase())
    };
    let nearest = candidates.min_by_key(distance).filter(|name| distance(name) <= 1);
    nearest.map(|name| format!("; did you mean {}?", name.as_ref())).unwrap_or_default()
}
