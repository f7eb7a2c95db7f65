//! Ids and ranges on one line, as people type them and as Python and NumPy print them.

use itertools::Itertools;
use spider_gym_io::excerpt;

use crate::input::Cause;

const WRAPPERS: [&str; 6] =
    ["array(", "np.int64(", "np.int32(", "np.uint64(", "np.float64(", "np.str_("];

/// Gives `take` each word of a list, which should be an id, a range or the name of a set.
pub fn each_word(text: &str, mut take: impl FnMut(&str) -> Result<(), Cause>) -> Result<(), Cause> {
    let refusal = |advice| Err(format!("{:?}: {advice}", excerpt(text)).into());
    let mut list = WRAPPERS.iter().fold(text.to_owned(), |list, wrapper| list.replace(wrapper, ""));
    if list.len() < text.len() {
        list = list.replace(')', "");
    }
    if text.as_bytes().windows(3).any(|near| matches!(near, [b'0'..=b'9', b'\'', b'0'..=b'9'])) {
        return refusal("write thousands without an apostrophe");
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
            let is_thousands =
                digits.len() == 3 && digits.starts_with('0') && !digits.contains('.');
            if is_thousands && !last.starts_with('0') {
                return refusal(
                    "a comma or a space separates deals, so write thousands without one",
                );
            }
            take(&word)?;
            last = word;
        }
    }
    Ok(())
}

/// Spreadsheets write 1500 as `1,500`.
pub fn refuse_thousands(line: &str) -> Result<(), Cause> {
    let digits = |part: &str| if part.bytes().all(|b| b.is_ascii_digit()) { part.len() } else { 0 };
    let mut groups = line.trim_matches(['"', ',', ';']).split(',').map(digits);
    if matches!(groups.next(), Some(1..=3)) && groups.all_equal_value() == Ok(3) {
        let advice = "drop its commas, or put a space after each";
        return Err(format!("{line:?} may be one deal or several: {advice}").into());
    }
    Ok(())
}
