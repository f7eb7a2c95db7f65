//! One column's cards, from the first laid to the last.

use spider_gym_env::{Card, Suit};
use spider_gym_io::excerpt;

/// Each stands for a hidden card.
pub const MARKS: &str = "?x#-";
/// Words that may go with a count of hidden cards, or stand for an empty column.
const FILLERS: [&str; 8] =
    ["face", "down", "facedown", "face-down", "hidden", "cards", "empty", "none"];

/// What only the whole table can tell.
#[derive(Clone, Copy, Default)]
pub struct Style {
    /// Whoever writes `???` for three cards means two by `??`.
    marks_are_single: bool,
    /// Whoever writes `(K)` for a hidden King means a Four by `(4)`.
    ranks_are_named: bool,
}

impl Style {
    pub fn of<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let mut style = Self::default();
        let naming = Self { ranks_are_named: true, ..style };
        let is_column =
            |text: &&str| Column::of(text, naming).is_ok_and(|own| !own.face_up.is_empty());
        for words in lines.filter(is_column).map(|text| words(uncommented(text))) {
            let is_marks =
                |word: &String| word.len() > 2 && word.chars().all(|c| "?x#".contains(c));
            style.marks_are_single |= words.iter().any(is_marks);
            let named = words.windows(3).filter(|three| three[0] == "(" && three[2] == ")");
            let ranks: Vec<_> =
                named.map(|three| &three[1]).filter(|word| bare_rank(word).is_some()).collect();
            style.ranks_are_named |=
                ranks.len() > 1 || ranks.iter().any(|word| word.parse::<u8>().is_err());
        }
        style
    }
}

#[derive(Default)]
pub struct Column {
    pub face_down: usize,
    pub face_up: Vec<Card>,
    /// Whether some of its cards came with no suit, and whether some came with one.
    pub has_bare_ranks: bool,
    pub has_suits: bool,
    /// It has no cards, and says so.
    is_empty: bool,
}

impl Column {
    pub fn of(text: &str, style: Style) -> Result<Self, String> {
        let text = uncommented(text).trim();
        let words = without_brackets(words(text), style);
        // A dash by itself is an empty column, since a hidden card would have turned.
        let is_empty =
            text == "-" || words.iter().any(|word| ["empty", "none"].contains(&&word[..]));
        let mut column = Self { is_empty, ..Self::default() };
        let mut words = words.iter().map(String::as_str).filter(|_| text != "-").peekable();
        while let Some(word) = words.next() {
            let is_count = words.peek().is_some_and(|next| FILLERS.contains(next));
            let hidden = match word {
                "??" | "xx" | "##" if !style.marks_are_single => Some(1),
                _ if FILLERS.contains(&word) => Some(0),
                _ if word.chars().all(|c| MARKS.contains(c)) => Some(word.len()),
                _ => word
                    .strip_suffix(['x', '?'])
                    .or(is_count.then_some(word))
                    .and_then(|count| count.parse::<u8>().ok())
                    .map(usize::from),
            };
            match hidden {
                Some(1..) if !column.face_up.is_empty() => {
                    return Err("a hidden card can't lie on a face-up one: start each column with the first card laid".into());
                }
                Some(count) => column.face_down += count,
                None => column.add(word)?,
            }
        }
        Ok(column)
    }

    /// Whether it is only a line of signs, such as `---`, since a column can't end face down.
    pub fn is_a_rule(&self) -> bool {
        self.face_up.is_empty() && !self.is_empty
    }

    fn add(&mut self, word: &str) -> Result<(), String> {
        let with_suit = word.parse::<Card>().ok();
        let advice = "write a rank and a suit, such as Kh, 10s or 9♣, or ? for a hidden card";
        let card = with_suit.or_else(|| bare_rank(word));
        self.face_up
            .push(card.ok_or_else(|| format!("{:?} is not a card: {advice}", excerpt(word)))?);
        self.has_suits |= with_suit.is_some();
        self.has_bare_ranks |= with_suit.is_none();
        Ok(())
    }
}

fn bare_rank(word: &str) -> Option<Card> {
    format!("{word}s").parse().ok()
}

pub fn is_card(word: &str) -> bool {
    word.parse::<Card>().is_ok() || bare_rank(word).is_some()
}

/// Before the column's cards a `#` is a hidden one, and after them it starts a comment.
fn uncommented(text: &str) -> &str {
    let first_word = text.find(|c: char| c.is_alphanumeric() && c != 'x').unwrap_or(text.len());
    text[first_word..].find('#').map_or(text, |at| &text[..first_word + at])
}

/// Cards that touch, as in `K♥Q♥` and `K-Q-J`, are set apart, and so are brackets and marks.
pub fn words(text: &str) -> Vec<String> {
    let spaced = text.replace(['(', '[', '<'], " ( ").replace([')', ']', '>'], " ) ");
    let mut spaced = spaced.replace([',', ';', '|', '"', '\''], " ");
    for suit in Suit::ALL {
        spaced = spaced
            .replace(suit.symbol(), &format!("{} ", suit.symbol()))
            .replace(&format!("{} -", suit.symbol()), &format!("{}-", suit.symbol()));
    }
    // With one dash it may be a range, which would lose the cards between.
    let is_list =
        |word: &str| word.matches('-').count() > 1 && word.split('-').all(|part| !part.is_empty());
    let parts = |word: &str| match word.trim_start_matches(['?', '#']) {
        _ if is_list(word) => word.split('-').map(str::to_owned).collect(),
        card if card != word && is_card(card) => {
            vec![word[..word.len() - card.len()].to_owned(), card.to_owned()]
        }
        _ => vec![word.to_owned()],
    };
    spaced.split_whitespace().flat_map(parts).collect()
}

/// Brackets with a card after them hold hidden cards, or their number. The cards' names go no further.
fn without_brackets(words: Vec<String>, style: Style) -> Vec<String> {
    let (mut plain, mut rest) = (Vec::new(), &words[..]);
    while let [word, later @ ..] = rest {
        let (inside, after) = later.split_at(later.iter().position(|own| own == ")").unwrap_or(0));
        let hidden = match inside {
            _ if word != "(" || inside.is_empty() || !after.iter().any(|own| is_card(own)) => None,
            [count] if !style.ranks_are_named && count.parse::<u8>().is_ok() => count.parse().ok(),
            _ => inside.iter().all(|own| is_card(own)).then_some(inside.len()),
        };
        match hidden {
            Some(count) => plain.push(format!("{count}x")),
            None if word != "(" && word != ")" => plain.push(word.clone()),
            None => {}
        }
        rest = if hidden.is_some() { after } else { later };
    }
    plain
}
