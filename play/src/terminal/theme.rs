//! Colours. Nothing depends on them alone: suits have symbols, and marked cards have signs.

use ratatui::style::{Color, Modifier, Style};
use spider_gym_env::Suit;

pub const FELT: Style = paint(252, 22);
pub const BAR: Style = paint(252, 235);
pub const REFUSAL: Style = paint(231, 124).add_modifier(Modifier::BOLD);
pub const ANNOUNCEMENT: Style = paint(16, 220).add_modifier(Modifier::BOLD);
pub const BACK: Style = paint(153, 25);
/// Without colour, it is laid over the whole screen at the end.
pub const COLOURLESS: Style = Style::new().fg(Color::Reset).bg(Color::Reset);

const fn paint(ink: u8, paper: u8) -> Style {
    Style::new().fg(Color::Indexed(ink)).bg(Color::Indexed(paper))
}

/// Why a card stands out: its sign, and the colour of its paper.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Mark(pub char, u8);

pub const HELD: Mark = Mark('<', 220);
pub const DESTINATION: Mark = Mark('+', 157);
pub const HINTED: Mark = Mark('?', 159);
pub const JUST_MOVED: Mark = Mark('*', 229);

#[derive(Clone, Copy, Default)]
pub struct Theme {
    pub colour: bool,
    pub four_colours: bool,
}

impl Theme {
    /// A row of mixed suits has none.
    pub fn card(self, suit: Option<Suit>, mark: Option<Mark>, can_move: bool) -> Style {
        let ink = match (suit, self.four_colours) {
            (Some(Suit::Diamonds), true) => 20,
            (Some(Suit::Clubs), true) => 28,
            (Some(Suit::Hearts | Suit::Diamonds), _) => 160,
            (Some(_), _) => 16,
            (None, _) => 54,
        };
        match mark {
            Some(HELD | DESTINATION) if !self.colour => Modifier::REVERSED.into(),
            Some(Mark(_, paper)) => paint(ink, paper).add_modifier(Modifier::BOLD),
            None => paint(ink, if can_move { 231 } else { 251 }),
        }
    }
}
