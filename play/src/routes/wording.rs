//! Messages that were written for a command line, as a page should put them.

/// Backticks become quotes, `2 run(s)` becomes `2 runs`, and the largest deal goes unnamed.
pub fn tidied(text: &str) -> String {
    let (text, mut tidy) = (text.replace(&format!(" from 0 to {}", u64::MAX), ""), String::new());
    for (at, piece) in text.split('`').enumerate() {
        tidy += [if at == 0 { "" } else { "”" }, "“"][at % 2];
        tidy += piece;
    }
    while let Some(at) = tidy.find("(s)") {
        let number = tidy[..at].rsplit(' ').find(|word| word.parse::<u64>().is_ok());
        tidy.replace_range(at..at + 3, if number == Some("1") { "" } else { "s" });
    }
    tidy
}
