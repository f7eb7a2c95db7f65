//! Fits a long column on the screen, by letting one row stand for several cards.

use std::ops::Range;

use spider_gym_env::Card;

/// A row holds this many face-down cards by name.
const PEEKED_IN_A_ROW: usize = 3;

/// A column's cards, hidden ones too.
#[derive(Clone, Copy)]
pub struct Pile<'a> {
    pub cards: &'a [Card],
    pub face_down: usize,
    pub block: usize,
    pub show_hidden: bool,
}

impl Pile<'_> {
    /// The cards of each row. What matters least is folded first, and no more than is needed.
    pub fn rows(self, height: usize) -> Vec<Range<usize>> {
        let (cards, down) = (self.cards, self.face_down);
        let movable = cards.len() - self.block;
        let in_a_row = if self.show_hidden { PEEKED_IN_A_ROW } else { usize::MAX };
        let folds: [&dyn Fn(Range<usize>) -> bool; 5] = [
            &|row| row.end <= down && row.len() <= in_a_row,
            &|row| row.start >= down && row.end <= movable && is_block(&cards[row]),
            &|row| row.start >= down && row.end <= movable && is_sequence(&cards[row]),
            &|row| row.start >= movable,
            &|row| row.end <= movable,
        ];
        let mut rows: Vec<_> = (0..cards.len()).map(|at| at..at + 1).collect();
        for can_share in folds {
            let mut at = 0;
            while rows.len() > height && at + 1 < rows.len() {
                if can_share(rows[at].start..rows[at + 1].end) {
                    rows[at].end = rows.remove(at + 1).end;
                } else {
                    at += 1;
                }
            }
        }
        rows
    }

    /// At most seven characters.
    pub fn label(self, row: Range<usize>) -> String {
        let cards = &self.cards[row.clone()];
        let (first, last) = (cards[0], cards[cards.len() - 1]);
        let (rank, suit) = (first.to_string()[..1].replace('T', "10"), first.suit().symbol());
        match cards.len() {
            count if row.start < self.face_down && row.end > self.face_down => format!("+{count}"),
            ..=PEEKED_IN_A_ROW if row.start < self.face_down && self.show_hidden => {
                cards.iter().copied().map(short).collect()
            }
            1 if row.start < self.face_down => String::new(),
            count if row.start < self.face_down => format!("×{count}"),
            1 => format!("{rank:>2}{suit}"),
            _ if is_block(cards) => format!("{rank:>2}-{last:#}"),
            _ if is_sequence(cards) => format!("{rank:>2}{suit}~{}", short(last)),
            count => format!("+{count}"),
        }
    }
}

fn is_block(cards: &[Card]) -> bool {
    cards.windows(2).all(|pair| pair[1].joins(pair[0]))
}

fn is_sequence(cards: &[Card]) -> bool {
    cards.windows(2).all(|pair| pair[1].goes_on(pair[0]))
}

/// Two characters, with `T` for a ten.
pub fn short(card: Card) -> String {
    format!("{}{}", &card.to_string()[..1], card.suit().symbol())
}
