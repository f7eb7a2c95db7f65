//! Ids and ranges on one line, as people type them and as Python and NumPy print them.

use spider_gym_io::excerpt;

use super::range::Range;

const WRAPPERS: [&str; 6] =
    ["array(", "np.int64(", "np.int32(", "np.uint64(", "np.float64(", "np.str_("];

/// Gives `take` each id or range of a list.
pub fn each_range(text: &str, mut take: impl FnMut(Range)) -> Result<(), String> {
    each_word(text, |word| word.parse().map(&mut take))
}

/// The same as text, which may also name a set.
pub fn each_word(
    text: &str,
    mut take: impl FnMut(&str) -> Result<(), String>,
) -> Result<(), String> {
    let mut list = WRAPPERS.iter().fold(text.to_owned(), |list, wrapper| list.replace(wrapper, ""));
    if list.len() < text.len() {
        list = list.replace(')', "");
    }
    if text.as_bytes().windows(3).any(|near| matches!(near, [b'0'..=b'9', b'\'', b'0'..=b'9'])) {
        return Err(format!("{:?}: write thousands without an apostrophe", excerpt(text)));
    }
    let mut last = String::from("0");
    for part in list.trim().trim_start_matches('[').split([',', ';', '"', '\'', ']']) {
        let mut words = part.split_ascii_whitespace().peekable();
        while let Some(mut word) = words.next().map(str::to_owned) {
            // Spaces may also stand inside a range, or after `pysol:`.
            while let Some(next) = words
                .next_if(|next| word.ends_with(['-', '–', ':']) || next.starts_with(['-', '–']))
            {
                word += next;
            }
            let digits = word.split('-').next().unwrap_or_default();
            if digits.len() == 3
                && digits.starts_with('0')
                && !digits.contains('.')
                && !last.starts_with('0')
            {
                let text = excerpt(text);
                return Err(format!(
                    "{text:?}: a comma or a space separates deals, so write thousands without one"
                ));
            }
            take(&word)?;
            last = word;
        }
    }
    Ok(())
}

/// Spreadsheets write 1500 as `1,500`.
pub fn refuse_thousands(line: &str) -> Result<(), String> {
    let digits = |part: &str| part.bytes().all(|b| b.is_ascii_digit()).then_some(part.len());
    let mut groups = line.trim_matches(['"', ',', ';']).split(',');
    let is_one_number = matches!(groups.next().and_then(digits), Some(1..=3))
        && groups.map(|group| digits(group) == Some(3)).reduce(|all, next| all && next)
            == Some(true);
    if is_one_number {
        return Err(format!(
            "{line:?} may be one deal or several: drop its commas, or put a space after each"
        ));
    }
    Ok(())
}
